//! Random `sgl!` blocks. They parse, which is all that a formatter needs.

use fastrand::Rng;

/// Each rule's alternatives. Words are apart by spaces, and one in capitals after `$` is a rule.
/// The first alternative is the one that ends the recursion. `~` forces the next word to stand apart,
/// and `@` is a place where a comment is usual.
const GRAMMAR: &[(&str, &[&str])] = &[
    (
        "ITEM",
        &[
            "@ script $NAME ( $PARAMETERS ) for $TYPES { $BODY }",
            "@ pub script $NAME ( $PARAMETERS ) { $BODY }",
            "@ pub ( crate ) action $NAME ( $PARAMETERS ) { $BODY }",
            "@ update $NAME ( $PARAMETERS ) for $TYPES { @ self . $NAME += $VALUE ; }",
            "@ transaction $NAME ( $NAME : & mut Unit , $PARAMETERS ) { @ $NAME . gold -= $VALUE ; }",
            "@ # [ derive ( Eq ) ] behaviour $NAME ( $PARAMETERS ) for Unit in $NAME : Plan { $WAIT $BODY $WAIT }",
            "@ fn $NAME ( $PARAMETERS ) -> bool { $VALUE }",
        ],
    ),
    (
        "TYPES",
        &["Unit", "( Unit , buildings :: TowerOfTheNorthernWatch )"],
    ),
    (
        "TYPE",
        &["f32", "Option < Id < Unit > >", "Vec < ( u8 , Vec2 ) >"],
    ),
    (
        "PARAMETERS",
        &["", "$NAME : $TYPE", "$NAME : $TYPE , $PARAMETERS"],
    ),
    (
        "NAME",
        &[
            "n",
            "größe",
            "script",
            "r#type",
            "distance_to_goal",
            "the_nearest_of_the_enemies",
        ],
    ),
    (
        "VARIABLE",
        &[
            "$NAME",
            "self . $NAME",
            "u . by",
            "u . accum",
            "u . request",
            "u . wait",
        ],
    ),
    (
        "VALUE",
        &[
            "$VARIABLE",
            "1.5",
            "STRING",
            "- $VARIABLE",
            "$VALUE * $VALUE",
            "$VALUE || $VALUE",
            "( $VALUE < ~ - 1 )",
            "$NAME ( $VALUE , $VALUE )",
            "$VARIABLE . map ( | it | $VALUE ) . unwrap_or ( $VALUE )",
            "( $VALUE , [ $VALUE ; 2 ] )",
        ],
    ),
    (
        "BODY",
        &[
            "@ $OUTPUT ;",
            "@ $STATEMENT",
            "@ $STATEMENT $BODY",
            "@ $STATEMENT $BODY",
        ],
    ),
    (
        "OUTPUT",
        &[
            "$VARIABLE <- $VALUE",
            "$VARIABLE <- $VALUE by ~ $VALUE",
            "$VARIABLE <- if $VALUE { 1 } else { 2 } by ~ $VALUE",
            "do $NAME ( $VALUE )",
            "request ~ market :: $NAME ( self , $VALUE )",
            "request ~ $NAME ( self , $VALUE ) by ~ $VALUE",
            "world . emit ( $VALUE )",
        ],
    ),
    (
        "STATEMENT",
        &[
            "$OUTPUT ;",
            "let $NAME : $TYPE = $VALUE ;",
            "let Some ( $NAME ) = $VARIABLE else { return ; } ;",
            "if $VALUE { $BODY } else { $OUTPUT }",
            "for $NAME in $TYPES { $BODY }",
            "match $VALUE { @ 0 => $OUTPUT , @ 1 => { $BODY } _ => $ACCUM , }",
            "$ACCUM",
            "$ACCUM",
        ],
    ),
    (
        "ACCUM",
        &[
            "accum $ACCUMULATORS over $NAME in $TYPES { $BODY }",
            "accum $ACCUMULATORS over ( a , b ) in $VALUE { $BODY } in { $BODY }",
        ],
    ),
    (
        "ACCUMULATORS",
        &["$ACCUMULATOR", "$ACCUMULATOR , @ $ACCUMULATORS"],
    ),
    (
        "ACCUMULATOR",
        &[
            "$NAME with sum",
            "$NAME : $TYPE with argmin by $TYPE",
            "$NAME : $TYPE with smallest ( $VALUE )",
            "$NAME with reduce ( | a , b | $VALUE )",
        ],
    ),
    (
        "WAIT",
        &[
            "@ wait ~ 30 ;",
            "@ wait ~ $VARIABLE as Resting ;",
            "@ wait until ~ $VARIABLE >= $VALUE ;",
            "@ wait until ~ $VARIABLE && $VALUE as Ready ;",
            "@ while $VALUE { $BODY $WAIT }",
            "@ loop { $WAIT break ; }",
        ],
    ),
];

const STRINGS: [&str; 3] = [
    "\"do  a <- b by  c // text\"",
    "\"two\n lines\"",
    "r#\"a \"raw\"\none\"#",
];

const DEEPEST: usize = 7;

pub struct Program(Vec<&'static str>);

impl Program {
    pub fn new(rng: &mut Rng) -> Self {
        let mut program = Self(Vec::new());
        program.add("mod inner { sgl :: sgl ! { $ITEM $ITEM } }", 0, rng);
        // In an indented macro, rustfmt itself changes a string that spans lines.
        for word in program.0.iter_mut().filter(|word| word.contains('\n')) {
            *word = STRINGS[0];
        }
        program.add("sgl ! { $ITEM $ITEM }", 0, rng);
        program
    }

    fn add(&mut self, words: &'static str, depth: usize, rng: &mut Rng) {
        for word in words.split_whitespace() {
            match GRAMMAR
                .iter()
                .find(|rule| word.strip_prefix('$') == Some(rule.0))
            {
                Some((_, choices)) if depth >= DEEPEST => self.add(choices[0], depth + 1, rng),
                Some((_, choices)) => self.add(rng.choice(*choices).unwrap(), depth + 1, rng),
                None if word == "STRING" => self.0.push(rng.choice(STRINGS).unwrap()),
                None => self.0.push(word),
            }
        }
    }

    /// With random spaces and line breaks, but no empty line.
    pub fn scrambled(&self, rng: &mut Rng) -> String {
        self.write(rng, |_| String::new())
    }

    /// Each comment holds `note` and a number of its own.
    pub fn commented(&self, rng: &mut Rng) -> String {
        let mut count = 0;
        self.write(rng, |rng| {
            count += 1;
            match rng.u8(..8) {
                0 => format!(" // note{count} a <- b\n"),
                1 => format!("\n/* note{count} }} do */\n"),
                2 => "\n\n".to_owned(),
                _ => String::new(),
            }
        })
    }

    fn write(&self, rng: &mut Rng, mut comment: impl FnMut(&mut Rng) -> String) -> String {
        let is_bracket = |word: &str| word.len() == 1 && "(){}[],;".contains(word);
        let (mut text, mut last) = (String::new(), "");
        for &word in &self.0 {
            match word {
                "@" => text += &comment(rng),
                "~" => last = "",
                // rustfmt can double a comma that starts a line.
                "," => text.push(','),
                _ => {
                    let may_touch = !last.is_empty() && (is_bracket(last) || is_bracket(word));
                    let gaps =
                        &[" ", "   ", "\n", "\n\t", "", "", ""][..if may_touch { 7 } else { 4 }];
                    text.extend([rng.choice(gaps).unwrap(), word]);
                    last = word;
                }
            }
        }
        text
    }
}
