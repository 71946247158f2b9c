//! Each format is read back by a parser that shares nothing with its writer.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use super::CiFormat;
use crate::results::{Measure, Scorecard, ScorecardRow, Verdict};

const HOSTILE: &str = "a|b\\|`c` *d* _e_ ~~f~~ [g](h) <i x=\"'\">&amp; ]]> $j$ é\n\u{1b}\0\\";
/// [`HOSTILE`], as every format should show it.
const SHOWN: &str = "a|b\\|`c` *d* _e_ ~~f~~ [g](h) <i x=\"'\">&amp; ]]> $j$ é\\n\\u{1b}\\u{0}\\";

fn scorecard(cases: Vec<ScorecardRow>) -> Scorecard {
    Scorecard { command: "compare", setup: HOSTILE.into(), cases }
}

fn comparison() -> Scorecard {
    scorecard(vec![
        ScorecardRow::new(HOSTILE, "claim")
            .judged(Verdict::Fail, ["slower".into(), HOSTILE.into()])
            .measured(Measure::Ratio, 1.05, Some([1.04, 1.0625]))
            .measured(Measure::Latency, 1500.0, None),
        ScorecardRow::new(HOSTILE, "patrol")
            .judged(Verdict::Inconclusive, ["noisy".into()])
            .measured(Measure::Ratio, 0.99, Some([0.5, f64::INFINITY])),
        ScorecardRow::new("b", "audit").judged(Verdict::Pass, []).measured(
            Measure::Violations,
            0.0,
            None,
        ),
        ScorecardRow::new("b", "tick").measured(Measure::Latency, f64::NAN, None),
    ])
}

fn parsed(format: CiFormat, scorecard: &Scorecard) -> Value {
    serde_json::from_str(&format.render(scorecard)).unwrap()
}

/// The text of each heading, cell and paragraph. Any other markup fails the test.
fn blocks(markdown: &str) -> Vec<String> {
    let (mut blocks, mut text) = (Vec::new(), String::new());
    for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(piece) => text += &piece,
            Event::InlineHtml(html) if &*html == "<br>" => text += "\n",
            Event::End(TagEnd::Heading(_) | TagEnd::TableCell | TagEnd::Paragraph) => {
                blocks.push(std::mem::take(&mut text));
            }
            Event::Start(Tag::Heading { .. } | Tag::Paragraph | Tag::Table(_))
            | Event::Start(Tag::TableHead | Tag::TableRow | Tag::TableCell)
            | Event::End(_) => {}
            other => panic!("text became markup: {other:?}"),
        }
    }
    blocks
}

#[test]
fn markdown_shows_text_as_text() {
    let blocks = blocks(&CiFormat::Markdown.render(&comparison()));
    assert_eq!(blocks[0], "waybench compare: ❌ fail");
    let result = format!("slower\n{SHOWN}\n+5.0% (+4.0% to +6.2%)\n1.50 µs a tick");
    assert_eq!(blocks[5..9], [SHOWN, "claim", "❌ fail", &result]);
    assert_eq!(blocks[9..13], [SHOWN, "patrol", "⚠️ inconclusive", "noisy\n-1.0%"]);
    assert_eq!(blocks.len(), 1 + 5 * 4 + 1);
    assert!(blocks[21].ends_with(SHOWN));
}

#[test]
fn a_summary_too_long_for_github_keeps_its_failures() {
    let mut cases =
        vec![ScorecardRow::new(&"x".repeat(9999), "tick").judged(Verdict::Pass, []); 3000];
    cases.push(ScorecardRow::new("last", "tick").judged(Verdict::Fail, []));
    let page = CiFormat::Markdown.render(&scorecard(cases));
    assert!(page.len() < 1 << 20 && page.contains("| last |") && page.contains("Left out: 2,"));
}

#[test]
fn junit_counts_its_verdicts_and_keeps_its_text() {
    let mut scorecard = comparison();
    scorecard.cases.push(ScorecardRow::new("\u{ffff}", "audit").judged(Verdict::Skipped, []));
    let text = CiFormat::Junit.render(&scorecard);
    let xml = roxmltree::Document::parse(&text).unwrap();
    let all = |tag| xml.descendants().filter(|node| node.has_tag_name(tag)).collect::<Vec<_>>();
    let totals = |node: &roxmltree::Node| {
        ["name", "tests", "failures", "skipped"]
            .map(|key| node.attribute(key).unwrap_or("none").to_owned())
    };
    assert_eq!(totals(&xml.root_element()), ["waybench compare", "4", "1", "none"]);
    assert_eq!(
        all("testsuite").iter().map(totals).collect::<Vec<_>>(),
        [[SHOWN, "2", "1", "1"], ["b", "1", "0", "0"], ["\\u{ffff}", "1", "0", "1"]]
    );
    assert_eq!(["testcase", "failure", "skipped"].map(|tag| all(tag).len()), [4, 1, 2]);
    assert_eq!(all("failure")[0].attribute("message"), Some("slower"));
    assert_eq!(all("failure")[0].text().unwrap().lines().nth(1), Some(SHOWN));
    assert_eq!(all("skipped")[0].attribute("message"), Some("inconclusive: noisy"));
}

#[test]
fn bencher_gets_only_finite_numbers() {
    let expected = json!({
        format!("{SHOWN}/claim"): {
            "ratio": { "value": 1.05, "lower_value": 1.04, "upper_value": 1.0625 },
            "latency": { "value": 1500.0 },
        },
        format!("{SHOWN}/patrol"): { "ratio": { "value": 0.99, "lower_value": 0.5 } },
        "b/audit": { "violations": { "value": 0.0 } },
    });
    assert_eq!(parsed(CiFormat::Bencher, &comparison()), expected);
    let listed =
        expected.as_object().unwrap().iter().map(|(name, it)| (name, json!([{ "measures": it }])));
    assert_eq!(parsed(CiFormat::BencherV1, &comparison()), listed.collect::<serde_json::Value>());
    assert!(CiFormat::BencherV1.recognises(&CiFormat::BencherV1.render(&comparison())));
}

#[test]
fn series_names_are_short_enough_and_never_collide() {
    let case = ScorecardRow::new(&"🏁".repeat(2000), "tick").measured(Measure::Latency, 1.0, None);
    let benchmarks = parsed(CiFormat::Bencher, &scorecard(vec![case; 3]));
    assert_eq!(benchmarks.as_object().unwrap().keys().filter(|name| name.len() <= 1024).count(), 3);
}

#[test]
fn the_action_gets_an_entry_for_each_metric() {
    let mut entries = parsed(CiFormat::Action, &comparison());
    for entry in entries.as_array_mut().unwrap() {
        let extra = entry.as_object_mut().unwrap().remove("extra").unwrap();
        assert!(extra.as_str().unwrap().starts_with("waybench "));
    }
    let name = |rest| format!("{SHOWN}/{rest}");
    let expected = json!([
        { "name": name("claim ratio"), "unit": "new/old", "value": 1.05, "range": "1.04 to 1.0625" },
        { "name": name("claim latency"), "unit": "ns/tick", "value": 1500.0 },
        { "name": name("patrol ratio"), "unit": "new/old", "value": 0.99 },
        { "name": "b/audit violations", "unit": "violations", "value": 0.0 },
    ]);
    assert_eq!(entries, expected);
}

#[test]
fn a_format_recognises_only_itself() {
    let formats = [CiFormat::Junit, CiFormat::Bencher, CiFormat::Action];
    for (reader, writer) in formats.iter().flat_map(|a| formats.iter().map(move |b| (a, b))) {
        assert_eq!(reader.recognises(&writer.render(&comparison())), reader == writer);
    }
}
