//! The words that tell a follow-up from a new request, in four languages. All are read as English cues, so that what is
//! learnt in one language holds in the others. A line has a cue and its forms, folded; a form of several cues has all.

pub const ENGLISH: &str = "\
#back it its this that these those them they their there he she him her his same such above previous former latter one ones
#edit summarize summarise summary shorter shorten longer simpler simplify rephrase reword rewrite redo elaborate expand \
explain clarify translate tone formal casual friendlier polite concise bullet bullets tldr eli detail details detailed \
example examples version versions variant alternative alternatives fix undo revert tweak adjust trim continue
#more more less again instead too another other others else still further anyway rest both either next last first second third
#link and but so or then ok okay yes yeah no nope wait actually hmm well sure great thanks perfect good sorry oh
#doubt why mean meant wrong really sure understand unclear didn doesn isn wasn exactly
#shift different unrelated separately separate btw topic now also meanwhile
#ask write create draft find search book tell give show plan generate need want looking help recommend
#some a an some any my our
#what what how who where when which";

pub const GERMAN: &str = "\
it es ihn ihm
that das dies diese dieser dieses diesen dazu davon daran dabei dafur damit daraus darin daruber darauf dasselbe selbe obige
there da dort dahin dorthin
#back es ihn ihm dies diese dieser dieses diesen dazu davon daran dabei dafur damit daraus darin daruber darauf dasselbe \
selbe gleiche obige da dort dahin
#edit zusammen zusammenfassen zusammenfassung kurzer kurzen kurze langer einfacher umformulieren umschreiben genauer \
ausfuhrlicher erklar erklare erklaren ubersetz ubersetze ton formeller lockerer freundlicher hoflicher knapper stichpunkte \
stichpunkten details beispiel beispiele version variante alternative alternativen korrigiere ruckgangig anpassen weiter
#more mehr weniger nochmal noch stattdessen lieber andere anderen anderes immer trotzdem rest beide nachste letzte letztes \
letzten erste ersten zweite zweiten dritte
#link und aber also oder dann ok okay ja nein nee warte moment doch hmm gut super danke perfekt sorry ach
#doubt warum wieso weshalb meinst meinte falsch wirklich sicher verstehe unklar genau heisst
#shift frage thema ubrigens jetzt ausserdem nebenbei
#ask schreib schreibe erstelle erstell entwirf finde such suche buche buch erzahl gib zeig zeige plane brauche mochte hilf empfiehl
#some ein eine einen einem mein meine meinen unser unsere
#what was wie wer wo wann welche welcher welches
and und
but aber
yes ja
no nein nee
thanks danke
why warum wieso weshalb
instead stattdessen lieber
also auch ausserdem
now jetzt nun
i ich
you du dir
me mir mich
my mein meine meinen
a ein eine einen
need brauche
want mochte will
find finde suche such
what was
how wie
can kann kannst
please bitte
for fur
not nicht";

pub const FRENCH: &str = "\
that ca cela ceci ce cet cette ces celui celle ceux
#back ca cela ceci cet cette ces celui celle ceux meme dessus precedent y lui
#edit resume resumer resumes court courte raccourcis long longue simple simplement simplifie reformule reecris refais \
developpe explique precise traduis ton formel formelle decontracte poli concis puces detail details detaille exemple \
exemples version variante alternative corrige annule ajuste continue
#more plus moins encore plutot autre autres toujours reste deux suivant dernier derniere premier premiere deuxieme second troisieme
#link et mais donc ou alors ok oui non attends finalement hmm bon super merci parfait pardon ah
#doubt pourquoi dire faux vraiment comprends clair exactement
#shift chose sujet rapport maintenant sinon ailleurs passage
#ask ecris redige cree trouve cherche reserve raconte donne montre planifie genere besoin veux voudrais aide recommande
#some un une des mon ma mes notre nos
#what quel quelle quels quelles comment qui quand combien
and et
but mais
yes oui
no non
thanks merci
why pourquoi
instead plutot
also aussi
now maintenant
i je j
you tu vous
me moi
my mon ma mes
a un une
need besoin faut
want veux voudrais
find trouve cherche
what quel quelle quoi
how comment
can peux pouvez
for pour
not pas";

pub const CHINESE: &str = "\
that 那 这 那个 这个 这些 那些 这样
it 它
#back 它 这 这个 这些 那个 那些 这样 这段 那段 上面 刚才 刚刚 同样 他们 那里
#edit 总结 概括 简短 短一 长一 精简 简单 简洁 改写 重写 润色 展开 详细 具体 解释 翻译 语气 正式 口语 客气 要点 举例 例子 版本 \
改成 换成 改为 修改 撤销 调整 继续
#more 再 更 一点 一些 还是 还有 别的 其他 另一 剩下 第一 第二 第三 最后 下一 去年 呢
#link 那 那么 但是 不过 所以 然后 好的 好 对 不对 不是 等等 算了 嗯 谢谢 可以
#doubt 为什么 为啥 意思 错了 不对 真的 确定 不懂 明白 不行
#shift 另外 话题 顺便 对了 现在 问题
#ask 写 帮我 起草 找 搜 订 预订 讲 推荐 生成 需要 想 查
#some 一个 一份 一封 一首 一篇 我的 我们
#what 什么 怎么 如何 谁 哪 多少
and 呢
but 但是 不过
yes 对 是的 好的
no 不是 不用 不对
thanks 谢谢
why 为什么 为啥
instead 改成 换成
also 也 另外 顺便
now 现在
i 我
you 你
a 一个 一份 一封 一首
need 需要
want 想
find 找 搜
what 什么
how 怎么 如何
please 请";
