//! Seeded mutations of an input, for testing the parsers that we wrote.

/// `FUZZ_RUNS` asks for more of them.
pub(crate) fn mutations(sample: &str) -> impl Iterator<Item = String> {
    const PIECES: [&str; 16] = [
        "null",
        "0",
        "1",
        "-1",
        "18446744073709551615",
        "1e999",
        "[]",
        "{}",
        "[{}]",
        "true",
        "\"\"",
        "\"é\"",
        "\n",
        "\"",
        ",",
        "",
    ];
    let runs = std::env::var("FUZZ_RUNS").map_or(3_000, |runs| runs.parse().expect("FUZZ_RUNS is a number"));
    (0..runs).map(move |seed| {
        let (mut random, mut text) = (fastrand::Rng::with_seed(seed), sample.to_owned());
        for _ in 0..random.usize(1..4) {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            // Most mutations replace a whole JSON value, so that they get past the syntax.
            let value =
                text[at..].find(':').map(|colon| at + colon + 1).filter(|_| random.u8(..4) > 0).and_then(
                    |start| {
                        let mut values = serde_json::Deserializer::from_str(&text[start..])
                            .into_iter::<serde::de::IgnoredAny>();
                        values.next()?.ok().map(|_| start..start + values.byte_offset())
                    },
                );
            if random.u8(..8) == 0 {
                let mut lines: Vec<&str> = text.lines().chain(text.lines().take(2)).collect();
                random.shuffle(&mut lines);
                text = lines.join("\n");
            } else {
                text.replace_range(
                    value.unwrap_or(at..text.ceil_char_boundary(at + random.usize(..3))),
                    PIECES[random.usize(..PIECES.len())],
                );
            }
        }
        text
    })
}
