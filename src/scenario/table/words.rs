//! The words that have a meaning in a table, in the languages that spreadsheets write.

/// False and true, as spreadsheets write them in English, French and German.
const BOOLEANS: [[&str; 2]; 3] = [["false", "true"], ["faux", "vrai"], ["falsch", "wahr"]];
/// False and true as people type them.
const ANSWERS: [[&str; 2]; 4] = [["0", "1"], ["no", "yes"], ["non", "oui"], ["nein", "ja"]];

/// The labels of a row that sums those above it, folded and with spaces between them.
const TOTALS: &str = "total totals grandtotal subtotal sum \
    totalgénéral soustotal somme  summe gesamt gesamtsumme gesamtergebnis ergebnis insgesamt \
    totalgeneral suma  totale totalecomplessivo somma  totalgeral soma  totaal eindtotaal som \
    summa totalt totalsumma totalsum hovedtotal ialt  yhteensä kaikkiyhteensä  sumakońcowa razem \
    celkem součet celkovýsoučet  összesen összeg végösszeg  toplam geneltoplam  σύνολο γενικόάθροισμα \
    итог итого всего сумма общийитог  разом підсумок загальнийпідсумок \
    合計 総計 集計 合计 总计 總計 汇总 합계 총합계 요약";

/// What some games put under a table's header, to say what each column holds.
const TYPE_NAMES: &str = "string str text int integer long int32 int64 uint float double number bool boolean";

/// A name as it is compared: in lower case, without spaces, underscores or hyphens.
pub(in crate::scenario) fn fold(name: &str) -> String {
    let letters = name.chars().filter(|letter| !letter.is_whitespace() && !matches!(letter, '_' | '-'));
    letters.flat_map(char::to_lowercase).collect()
}

/// Which words count as true and false.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenario) enum BooleanWords {
    /// Only those that spreadsheets write, for a cell that may as well be text.
    Strict,
    /// `yes`, `1` and the like too, for a parameter that is known to be true or false.
    Lenient,
}

/// The pair of words that `text` is one of, and whether it is the true one.
fn boolean_pair(text: &str, words: BooleanWords) -> Option<([&'static str; 2], bool)> {
    let mut pairs = BOOLEANS.iter().chain(ANSWERS.iter().filter(|_| words == BooleanWords::Lenient));
    pairs.find_map(|pair| Some((*pair, pair.iter().position(|word| word.eq_ignore_ascii_case(text))? == 1)))
}

pub(in crate::scenario) fn boolean(text: &str, words: BooleanWords) -> Option<bool> {
    boolean_pair(text, words).map(|(_, value)| value)
}

/// `value` in the language and letter case of the `old` text of its cell.
pub(in crate::scenario) fn respell_boolean(old: &str, value: bool) -> String {
    let word = boolean_pair(old, BooleanWords::Lenient).map_or(BOOLEANS[0], |(pair, _)| pair)[usize::from(value)];
    match old.chars().filter(char::is_ascii_uppercase).count() {
        0 => word.into(),
        1 => word[..1].to_uppercase() + &word[1..],
        _ => word.to_uppercase(),
    }
}

/// Whether a label is that of a row of totals.
pub(in crate::scenario) fn is_total(label: &str) -> bool {
    let folded = fold(label.trim_end_matches([':', '：']));
    TOTALS.split_whitespace().any(|total| total == folded)
}

pub(in crate::scenario) fn is_type_name(text: &str) -> bool {
    TYPE_NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(text))
}

/// Whether a cell holds a spreadsheet's error, such as `#DIV/0!`.
pub(in crate::scenario) fn is_error(text: &str) -> bool {
    text.starts_with('#') && (["#N/A", "#NV"].contains(&text) || text.ends_with(['!', '?']))
}

/// Whether a cell holds what people type among numbers to mean that there is none.
pub(in crate::scenario) fn is_placeholder(text: &str) -> bool {
    ["-", "--", "–", "—", "n/a", "null"].iter().any(|placeholder| placeholder.eq_ignore_ascii_case(text))
}
