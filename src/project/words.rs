//! The words of a line of JVM flags.

/// Splits as the launcher does: at white space outside quotes, with `#` comments, and with
/// backslash escapes inside quotes only.
pub fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = text.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (Some(_), '\\') => word.extend(characters.next()),
            (None, '"' | '\'') => quote = Some(character),
            (None, '#') if word.is_empty() => drop(characters.find(|&skipped| skipped == '\n')),
            (None, _) if character.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_file_splits_as_the_launcher_splits_it() {
        let words = split_words("# why\r\n-Da=\"b c\" -Dd='e\\\\f'\r\n\r\n--add-opens x/y=z # too\r\n-Dcolour=#fff");
        assert_eq!(words, ["-Da=b c", "-Dd=e\\f", "--add-opens", "x/y=z", "-Dcolour=#fff"]);
    }
}
