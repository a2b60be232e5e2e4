use keepturn::answer::{Context, Edit, End, Ending, Part, Sign, Tail, Tally, mend};
use keepturn::failure::Kind;
use keepturn::policy::Cause;

#[test]
fn a_turn_is_finished_only_if_something_says_so() {
    use Sign::*;
    let empty = Ending::Failed(Cause::Nothing, Some(Kind::ServerError));
    for (signs, ending) in [
        (&[Step, Content, StepEnd][..], Ending::Finished),
        (&[Data], Ending::Finished),
        (&[Step, Call, Result, StepEnd], Ending::Finished),
        (&[Step, Call, StepEnd], Ending::Awaiting),
        (&[], empty),
        (&[Data, Step, StepEnd], empty),
        (&[Step, Call, Result, Step], Ending::Failed(Cause::NothingAfterTool, Some(Kind::ServerError))),
        (&[Step, Content, ProviderCall], Ending::Failed(Cause::Error, Some(Kind::Paused))),
        (&[Step, ProviderCall, Call], Ending::Awaiting),
    ] {
        assert_eq!(Tally::of(signs).judge(End::Finish, &Context::default()), ending, "{signs:?}");
    }
}

#[test]
fn only_a_timeout_makes_an_abort_a_failure() {
    let judge = |text| Tally::default().judge(End::Abort, &Context { text, ..Context::default() });
    assert_eq!(judge("The operation was aborted due to timeout"), Ending::Failed(Cause::Error, Some(Kind::Timeout)));
    assert_eq!(judge("The user aborted a request."), Ending::Aborted);
}

#[test]
fn a_gateway_timeout_is_repeated_only_to_a_route_that_allows_it() {
    for (is_repeatable, cause) in [(false, Cause::NoResponse), (true, Cause::Error)] {
        let context = Context { status: Some(504), is_repeatable, ..Context::default() };
        assert_eq!(Tally::default().judge(End::Refusal, &context), Ending::Failed(cause, None));
        assert_eq!(Tally::default().judge(End::Error, &context), Ending::Failed(Cause::Error, None));
    }
}

#[test]
fn finished_work_stays_and_the_cut_step_is_mended() {
    use {Edit::*, Part::*};
    for (parts, tail, edits) in [
        (&[Step, BoundReasoning, Result, Step, BoundReasoning][..], Tail::Past, &[Keep, Keep, Keep, Drop, Drop][..]),
        (&[Step, BoundReasoning, OpenText, Input], Tail::Past, &[Keep, Unlink, Unlink, Drop]),
        (&[Step, Content, ProviderCall], Tail::Past, &[Keep, Unlink, Drop]),
        (&[Step, Asked, Approved, Denied], Tail::Past, &[Keep, Deny, Interrupt, Deny]),
        (&[Step, Asked, Approved, Denied], Tail::Continued, &[Keep, Keep, Keep, Keep]),
        (&[Step, Call], Tail::Waiting, &[Keep, Keep]),
        (&[Data, Step, Unended], Tail::Cut, &[Drop, Drop, Drop]),
        (&[Data], Tail::Past, &[Keep]),
    ] {
        assert_eq!(mend(parts, tail), edits, "{parts:?} {tail:?}");
    }
}

#[test]
fn whatever_the_answer_nothing_open_is_left_behind_a_message_and_no_finished_work_is_lost() {
    use Part::*;
    let all = [
        Step,
        Steer,
        Content,
        OpenText,
        Blank,
        Signature,
        Reasoning,
        BoundReasoning,
        Unended,
        Data,
        Input,
        Call,
        ProviderCall,
        Asked,
        Approved,
        Denied,
        Result,
    ];
    for seed in 0..20_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let parts = Vec::from_iter((0..random.usize(..9)).map(|_| *random.choice(&all).unwrap()));
        let mut left = Vec::new();
        for (part, edit) in parts.iter().zip(mend(&parts, Tail::Past)) {
            assert!(edit != Edit::Drop || !matches!(part, Content | OpenText | Result | Call | Steer), "{parts:?}");
            left.extend(match (part, edit) {
                (_, Edit::Drop) => None,
                (_, Edit::Interrupt | Edit::Deny) => Some(Result),
                (OpenText, Edit::Unlink) => Some(Content),
                (Unended, Edit::Unlink) => Some(Reasoning),
                _ => Some(*part),
            });
        }
        assert!(
            !left.iter().any(|part| part.awaits_browser() || matches!(part, Input | ProviderCall | OpenText)),
            "{parts:?}"
        );
        assert!(mend(&left, Tail::Past).iter().all(|edit| *edit == Edit::Keep), "{parts:?} became {left:?}");
    }
}
