//! Written by `tools/table/follow.py`. NOTICE.md names the data that they are fitted on.

/// The log odds of a follow-up, in tenths.
pub const CUES: &str = "\
    #=-10 #0=37 #1=14 #2=2 #3=-6 #4=-12 #5=-20 #6=-25 #ask=-5 #back=8 #doubt=16 #edit=25 #link=13 #more=13 #number=6 \
    #shift=-11 #some=-10 #what=-5 ^#ask=-7 ^#back=12 ^#doubt=4 ^#edit=-6 ^#link=6 ^#more=-5 ^#number=15 ^#shift=-34 \
    ^#some=10 ^#what=2 ^a=-4 ^add=9 ^also=4 ^are=6 ^can=4 ^could=7 ^do=6 ^find=9 ^get=7 ^give=8 ^how=4 ^i=13 ^if=6 \
    ^in=12 ^make=8 ^my=-9 ^no=6 ^please=-3 ^search=10 ^set=-8 ^show=9 ^tell=7 ^thanks=-11 ^that=1 ^the=11 ^this=-9 \
    ^what=5 ^when=-1 ^where=-5 ^will=-4 ^write=-6 ^yes=8 a=2 a_new=-6 a_table=3 about=13 about_my=14 add=1 add_a=12 \
    address=23 again=-6 all=10 also=7 and=-2 any=3 anything=2 are_there=6 area=-5 arrive=11 as=4 at=5 at_the=-5 \
    bank=-10 be=3 best=-8 bring=7 but=-7 buy=-6 c=10 can=2 can_you=-12 cancel=-6 car=3 close=-15 code=14 contact=17 \
    cool=5 cost=14 could=-5 countries=-11 credit=-8 current=-12 date=7 day=-7 days=8 different=15 do=-5 do_i=-2 \
    does=11 don=6 eat=-8 else=19 events=7 explain=-18 far=-11 find=-6 find_a=-5 find_me=6 find_out=6 five=7 fix=-4 \
    flight=5 for=-2 for_a=-2 for_it=-6 for_me=7 for_the=10 from=8 get=-5 get_me=-6 give=5 go=6 going=5 group=10 \
    half=6 have=2 have_a=-4 hotel=-7 how=-9 how_do=-6 how_long=8 how_many=-5 how_much=-1 i=1 i_can=-9 i_don=5 \
    i_have=-8 i_need=3 i_want=13 id=9 if=9 if_i=-9 in=9 information=-8 instead=5 is=7 is_it=3 is_that=11 is_the=4 \
    is_there=11 it=3 it_in=9 it_on=7 just=9 keep=9 kind=7 last=7 leave=14 let=-2 like=6 like_to=8 long=7 long_will=5 \
    looking=5 love=7 make=2 make_it=2 many=-6 march=7 may=11 me=-1 me_a=-6 me_how=11 me_the=3 me_to=-5 money=-8 \
    month=3 more=-2 movie=-9 much=10 much_is=5 my=-7 need_a=-9 new=-2 next=2 no=3 not=8 nothing=9 now=7 number=21 \
    of=-1 of_a=-9 of_the=1 of_this=4 ok=4 on=-9 on_the=3 one=4 only=10 open=-14 or=-8 order=-14 other=19 our=-5 \
    out=4 out_of=-7 over=-6 people=4 phone=3 pick=8 place=9 please=9 put=-5 rain=-15 rate=-8 re=-7 really=-6 right=8 \
    s=6 same=8 search=4 see=6 so=-3 something=10 start=5 still=-9 sure=-4 t=-9 table=4 take=1 tell=7 th=11 thanks=6 \
    that=3 that_s=5 the=-1 the_current=-6 the_most=-8 the_movie=7 the_same=7 their=2 there=-11 there_any=3 they=16 \
    this=-6 this_week=7 three=10 time=3 title=7 to=-9 to_be=-3 to_me=12 to_my=-5 to_see=3 to_the=-2 today=-5 \
    tomorrow=-3 too=-4 top=-10 total=11 track=-14 try=15 two=4 up_in=5 want=-3 want_to=2 was=-3 were=-7 what=-3 \
    when=-7 when_does=6 where=7 which=3 why=-16 why_is=-8 will=10 will_it=-8 with_the=-5 without=10 work=-5 works=9 \
    world=-8 would=11 would_like=-13 write=-8 yes=4 you=7 you_find=2 you_please=-13 your=4";
/// For each hidden unit: a weight for each signal, its bias, and its weights for staying and for moving.
#[allow(clippy::approx_constant)]
pub const UNITS: [[f32; 33]; 10] = [
    [
        0.0, -0.0, 0.0, 0.08, -0.06, 0.01, 0.0, 0.04, 0.03, 0.03, -0.06, -0.03, 0.04, -0.02, -0.05, 0.02, 0.02, -0.01,
        0.02, -0.02, 0.07, 0.02, -0.02, 0.0, -0.01, -0.03, -0.05, -0.04, 0.03, -0.04, -0.05, 0.03, 0.04,
    ],
    [
        0.36, 0.01, -0.11, 0.38, -0.26, 0.16, -0.01, -0.48, 0.08, -0.28, -0.18, -0.01, 0.19, -0.79, 1.04, 0.13, 1.98,
        -0.28, -0.88, -0.24, -0.27, 0.27, -0.35, 0.13, -0.23, -0.76, -1.89, 1.44, -2.16, -0.13, 1.34, 4.4, -0.35,
    ],
    [
        0.01, -0.03, 0.05, -0.02, -0.0, 0.03, -0.04, -0.03, -0.07, -0.0, -0.01, -0.01, -0.1, -0.02, -0.0, -0.04, -0.03,
        -0.0, -0.04, 0.04, -0.04, -0.01, -0.01, -0.02, 0.01, 0.01, -0.07, -0.1, -0.01, 0.01, -0.02, -0.02, -0.0,
    ],
    [
        -0.04, 0.09, -0.31, -0.05, 0.04, -0.14, -0.17, -0.19, 0.2, -2.03, -0.29, -0.06, 0.21, -0.5, -0.2, -0.34, -0.15,
        -0.37, -0.45, -1.01, -0.69, 0.3, -0.23, -0.97, -0.01, 0.42, 0.3, 2.23, 0.3, -0.21, -0.33, -0.67, -3.15,
    ],
    [
        0.02, -0.1, 0.01, -0.39, 0.04, -0.18, -0.43, -0.8, 0.06, -0.0, -0.02, 1.32, 0.04, 0.48, -0.09, 0.03, 0.64,
        -0.42, -0.46, -0.05, -0.31, -0.35, -0.33, -0.57, 0.25, 0.88, -0.13, 1.03, 0.3, -0.07, -1.83, 0.45, 2.54,
    ],
    [
        -0.05, -0.07, 0.2, -0.4, -0.47, -0.02, 0.21, -0.03, -0.47, 0.73, 1.32, 0.54, -0.64, -0.24, 0.52, 0.29, 0.55,
        0.37, -0.87, -0.61, 0.51, -0.31, -0.06, 0.75, -1.08, -0.63, -0.14, -0.69, 0.75, 0.35, 0.16, 1.09, -2.53,
    ],
    [
        -0.17, -0.4, -0.09, -0.3, -0.24, 0.08, 0.23, 0.43, 1.03, 0.72, -0.62, -0.06, 0.28, -1.3, 1.04, -0.62, 1.85,
        -0.28, -1.04, -0.9, -1.08, -0.27, -0.29, -0.0, -0.02, -0.34, -0.86, -0.2, -0.94, 0.16, 2.33, -4.32, -0.09,
    ],
    [
        0.02, 0.08, 0.5, 0.2, -0.32, -0.04, 0.15, 0.0, 1.0, 0.64, -0.26, -0.09, 0.22, -0.26, 0.17, 0.02, 0.52, -0.31,
        -1.16, -1.37, -0.28, -0.63, -0.04, -0.32, 0.14, -1.03, 0.42, -2.13, -0.24, 0.29, 2.22, 2.44, -3.0,
    ],
    [
        0.12, -0.1, 0.02, 0.14, 0.19, -0.31, -0.1, -0.91, -0.04, -0.21, 1.27, 0.41, 0.68, -0.89, -0.66, 0.4, 0.74,
        -0.26, 0.39, -0.34, -0.09, -0.21, 0.09, -0.02, -1.13, 0.04, -0.91, -0.66, -0.56, 0.56, 0.35, -2.59, 1.03,
    ],
    [
        -0.1, 0.2, -0.06, 0.41, 0.03, 0.05, 0.48, 0.11, -0.09, -0.78, -0.12, -0.11, 0.04, 0.39, 0.48, -0.23, 0.43, 0.0,
        2.08, -0.3, -0.02, 0.12, 0.31, -0.03, -0.4, -0.64, -0.35, -0.08, 0.68, 0.32, 1.21, 0.91, 2.44,
    ],
];
pub const BIAS: [f32; 2] = [2.35, -1.51];
pub const SURE: [f32; 2] = [0.968, 0.9];
