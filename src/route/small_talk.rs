//! Greetings and acknowledgements in English, German, French and Chinese: they name no topic to route by.

use super::text;

/// Longer than any small talk, in bytes.
const LONGEST: usize = 200;

/// Folded. A message is small talk if it is made of these alone.
const PHRASES: &str = "hi|hello|hey|hiya|howdy|yo|hi there|hello there|hey there|greetings|good morning|good afternoon|\
    good evening|good night|morning|how are you|how are you doing|how s it going|what s up|bye|goodbye|see you|ok|okay|k|kk|\
    yes|yeah|yep|yup|y|no|nope|nah|sure|sure thing|fine|right|alright|all right|correct|exactly|of course|absolutely|agreed|\
    great|good|very good|cool|nice|perfect|awesome|excellent|wonderful|thanks|thank you|thx|ty|cheers|many thanks|thanks a lot|\
    thanks so much|thank you so much|thank you very much|thanks again|much appreciated|appreciate it|got it|i see|understood|\
    noted|makes sense|that makes sense|sounds good|sounds great|looks good|looks great|lgtm|that works|that helps|will do|done|please|go ahead|go on|\
    go for it|do it|do that|let s do it|continue|proceed|keep going|carry on|try again|retry|no problem|no worries|\
    never mind|oh|ah|hm|hmm|wow|lol|haha|thank u|thanks for your help|thanks for the help|thank you for your help|\
    that s great|that s good|that s perfect|that s fine|that s right|that s it|that s all|that s helpful|very helpful|\
    that worked|it worked|it works|that helped|brilliant|amazing|good job|well done|ok then|okey|sorry|welcome|\
    hallo|moin|servus|guten morgen|guten tag|guten abend|gute nacht|gruss gott|gruezi|wie geht s|wie geht es dir|tschuss|\
    ciao|bis spater|ja|jep|jo|nein|nee|klar|na klar|alles klar|genau|stimmt|richtig|gut|sehr gut|super|prima|toll|perfekt|\
    passt|in ordnung|einverstanden|verstanden|verstehe|gern|gerne|bitte|danke|danke dir|danke schon|dankeschon|danke sehr|\
    vielen dank|besten dank|weiter|mach weiter|mach das|nochmal|ach so|danke fur die hilfe|danke fur deine hilfe|\
    das passt|das hilft|hat geklappt|klingt gut|klingt super|jawohl|weitermachen|\
    bonjour|bonsoir|salut|coucou|ca va|comment ca va|au revoir|a bientot|bonne nuit|bonne journee|oui|ouais|non|d accord|dac|\
    entendu|compris|bien|tres bien|bien sur|parfait|genial|c est bon|c est ca|c est parfait|ca marche|exactement|merci|\
    merci beaucoup|merci bien|s il te plait|s il vous plait|stp|svp|vas y|allez y|continuez|continuer|daccord|\
    merci pour ton aide|merci pour votre aide|top|nickel|\
    你好|您好|嗨|哈喽|早|早上好|早安|上午好|下午好|晚上好|晚安|在吗|再见|拜拜|好|好的|是|是的|对|对的|嗯|哦|噢|行|可以|没问题|没错|不|不是|\
    不用|不要|收到|明白|知道|懂|了解|谢谢|谢谢你|谢谢您|多谢|感谢|非常感谢|谢|辛苦|太好|很好|不错|太棒|继续|请继续|哈|了|啊|呀|吧|啦|吗|\
    滴|嘞|呢|謝|謝謝你|多謝|感謝|對|沒問題|繼續|再見|瞭解";

/// Nods and thumbs.
const SIGNS: &str = "👍👌🙏👋✅";

pub fn is_small_talk(folded: &str) -> bool {
    if folded.trim().len() > LONGEST {
        return false;
    }
    let mut message = Vec::new();
    text::each_word(folded, |word| message.push(unstretched(word)));
    if message.is_empty() {
        return folded.chars().any(|sign| SIGNS.contains(sign));
    }
    // Which numbers of words from the start are small talk.
    let mut is_covered = vec![false; message.len() + 1];
    is_covered[0] = true;
    for start in 0..message.len() {
        if is_covered[start] {
            for phrase in PHRASES.split('|').filter(|phrase| phrase.starts_with(&message[start])) {
                let after = |rest: &'static str, word: &String| {
                    Some(
                        rest.strip_prefix(word.as_str())
                            .filter(|rest| !word.is_ascii() || rest.is_empty() || rest.starts_with(' '))?
                            .trim_start(),
                    )
                };
                let mut rests = message[start..]
                    .iter()
                    .scan(phrase, |rest, word| after(rest, word).inspect(|shorter| *rest = shorter));
                if let Some(last) = rests.position(str::is_empty) {
                    is_covered[start + last + 1] = true;
                }
            }
        }
    }
    is_covered[message.len()]
}

/// "Hiii" is "hi".
fn unstretched(word: &str) -> String {
    let Some(last) = word.chars().last() else { return String::new() };
    let stem = word.trim_end_matches(last);
    if word.len() - stem.len() > 2 * last.len_utf8() { format!("{stem}{last}") } else { word.into() }
}
