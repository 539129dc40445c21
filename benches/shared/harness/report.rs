//! Results as a table, or as JSON lines.

use super::{Outcome, Scene};

pub fn json(outcome: &Outcome) {
    let Outcome { scene, rows, contestant, median_ns, worst_ns, ratio, measure, p999_ns } = outcome;
    let measure = measure.map_or(String::new(), |measure| format!(r#","measure":{measure:.4}"#));
    let p999 = p999_ns.map_or(String::new(), |ns| format!(r#","p999_ns":{ns:.0}"#));
    println!(
        r#"{{"scene":"{scene}","rows":{rows},"contestant":"{contestant}","ns":{median_ns:.0},"worst_ns":{worst_ns:.0},"ratio":{ratio:.3}{measure}{p999}}}"#
    );
}

pub fn duration(ns: f64) -> String {
    let (value, unit) = match ns {
        ..999.5 => (ns, "ns"),
        ..999_500.0 => (ns / 1e3, "µs"),
        _ => (ns / 1e6, "ms"),
    };
    format!("{value:.*} {unit}", usize::from(value < 99.95 && unit != "ns"))
}

/// A row for each contestant and a column for each size.
pub fn table(scene: &Scene, outcomes: &[Outcome]) {
    let sizes: Vec<_> = outcomes.chunk_by(|a, b| a.rows == b.rows).collect();
    println!("\n{}: {}", scene.name, scene.job);
    let heads: String =
        sizes.iter().map(|size| format!("{:>20}", format!("{} rows", size[0].rows))).collect();
    println!("  {:<22}{heads}", "");
    for (index, Outcome { contestant, .. }) in sizes[0].iter().enumerate() {
        let cell = |outcome: &Outcome| match index {
            0 => format!("{:>12}{:8}", duration(outcome.median_ns), ""),
            _ => format!(
                "{:>12}{:>7.*}x",
                duration(outcome.median_ns),
                if outcome.ratio < 9.995 { 2 } else { 0 },
                outcome.ratio
            ),
        };
        let losses = sizes.iter().rposition(|size| size[index].ratio < 1.0);
        let verdict = match losses.map_or(sizes.first(), |last| sizes.get(last + 1)) {
            _ if contestant.starts_with("sward") => String::new(),
            Some(size) => format!("  sward pays off from {} rows", size[0].rows),
            None => "  sward is not ahead".to_owned(),
        };
        println!(
            "  {contestant:<22}{}{verdict}",
            sizes.iter().map(|size| cell(&size[index])).collect::<String>()
        );
        if let Some((name, _)) = scene.measure {
            let measures = sizes
                .iter()
                .filter_map(|size| size[index].measure)
                .map(|measure| format!("{measure:>12.3}{:8}", ""));
            println!("    {name:<20}{}", measures.collect::<String>().trim_end());
        }
        if scene.frames.is_some() {
            let slow = sizes
                .iter()
                .filter_map(|size| size[index].p999_ns)
                .map(|ns| format!("{:>12}{:8}", duration(ns), ""));
            println!("  {:<22}{}", "  99.9th percentile", slow.collect::<String>().trim_end());
        }
        if index == 0 {
            let worst =
                sizes.iter().map(|size| format!("{:>12}{:8}", duration(size[0].worst_ns), ""));
            println!("  {:<22}{}", "  at worst", worst.collect::<String>().trim_end());
        }
    }
    println!();
}
