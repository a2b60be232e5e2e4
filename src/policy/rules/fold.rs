//! Texts as phrases are compared with them.

/// Letter by letter, as `str::to_lowercase` treats a final sigma by its neighbours.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            'ς' => folded.push('σ'),
            'ß' | 'ẞ' => folded.push_str("ss"),
            // Neither needs a search of Unicode's table.
            '\0'..='\x7f' | '\u{3000}'..='\u{9fff}' => folded.push(character.to_ascii_lowercase()),
            _ => folded.extend(character.to_lowercase()),
        }
    }
    folded
}

/// Reads `\"` and `\u00fc`, however deep in JSON they are. Servers in Python write all but ASCII that way.
pub fn unescape(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece.get(1..5).filter(|_| piece.starts_with('u')).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let character = code.and_then(char::from_u32);
        plain.extend(character);
        plain += &piece[if character.is_some() { 5 } else { 0 }..];
    }
    plain
}
