//! Time against rows as an SVG: one panel for each scene, with both axes logarithmic.

use super::{Outcome, report::duration};

const COLUMNS: usize = 3;
const PANEL: [f64; 2] = [360.0, 230.0];
/// The left, top, right and bottom of the plot within a panel.
const PLOT: [f64; 4] = [58.0, 32.0, 250.0, 200.0];
const COLORS: [&str; 6] = ["#c2452d", "#3b6fc4", "#8a56ac", "#b07d12", "#1c8c8c", "#666666"];

pub fn svg(outcomes: &[Outcome]) -> String {
    let scenes: Vec<_> = outcomes.chunk_by(|a, b| a.scene == b.scene).collect();
    let (width, height) = (
        PANEL[0] * scenes.len().min(COLUMNS) as f64,
        PANEL[1] * scenes.len().div_ceil(COLUMNS) as f64,
    );
    let panels = scenes.iter().enumerate().map(|(index, scene)| {
        let (x, y) = (PANEL[0] * (index % COLUMNS) as f64, PANEL[1] * (index / COLUMNS) as f64);
        format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", panel(scene).join("\n"))
    });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" font-family=\"sans-serif\" font-size=\"11\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{}</svg>\n",
        panels.collect::<String>()
    )
}

fn panel(outcomes: &[Outcome]) -> Vec<String> {
    let decades = |value: fn(&Outcome) -> f64| {
        let logs = outcomes.iter().map(|outcome| value(outcome).max(1.0).log10());
        let (low, high) =
            (logs.clone().fold(f64::MAX, f64::min).floor(), logs.fold(0.0, f64::max).ceil());
        (low, high.max(low + 1.0))
    };
    let across = decades(|outcome| outcome.rows as f64);
    let up = decades(|outcome| outcome.median_ns);
    let [left, top, right, bottom] = PLOT;
    let x = |log: f64| left + (right - left) * (log - across.0) / (across.1 - across.0);
    let y = |log: f64| bottom - (bottom - top) * (log - up.0) / (up.1 - up.0);
    let text = |x: f64, y: f64, anchor: &str, color: &str, text: &str| {
        format!(
            "<text x=\"{x:.0}\" y=\"{y:.0}\" text-anchor=\"{anchor}\" fill=\"{color}\">{text}</text>"
        )
    };

    let mut parts = vec![format!(
        "<text x=\"{left}\" y=\"20\" font-size=\"13\" font-weight=\"bold\">{}</text>",
        outcomes[0].scene
    )];
    for log in (up.0 as i32..=up.1 as i32).map(f64::from) {
        parts.push(format!("<path d=\"M{left} {:.0}H{right}\" stroke=\"#e2e2e2\"/>", y(log)));
        parts.push(text(
            left - 5.0,
            y(log) + 4.0,
            "end",
            "#555",
            &duration(10_f64.powf(log)).replace(".0", ""),
        ));
    }
    for log in across.0 as u32..=across.1 as u32 {
        let label = format!("{}{}", 10_u32.pow(log % 3), ["", "k", "M"][log as usize / 3]);
        parts.push(text(x(log.into()), bottom + 15.0, "middle", "#555", &label));
    }
    parts.push(text(right + 18.0, bottom + 15.0, "start", "#555", "rows"));

    let mut largest: Vec<_> = outcomes
        .iter()
        .filter(|outcome| outcome.rows == outcomes[outcomes.len() - 1].rows)
        .enumerate()
        .collect();
    largest.sort_by(|a, b| b.1.median_ns.total_cmp(&a.1.median_ns));
    let mut label_y = 0.0_f64;
    for (index, last) in largest {
        let (color, width) =
            if index == 0 { ("#2a8a3a", 2.5) } else { (COLORS[(index - 1) % COLORS.len()], 1.3) };
        let points = outcomes.iter().filter(|outcome| outcome.contestant == last.contestant);
        let points: Vec<_> = points
            .map(|at| format!("{:.1},{:.1}", x((at.rows as f64).log10()), y(at.median_ns.log10())))
            .collect();
        parts.push(format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{width}\"/>",
            points.join(" ")
        ));
        label_y = (y(last.median_ns.log10()) + 4.0).max(label_y + 11.0);
        parts.push(text(right + 5.0, label_y, "start", color, &last.contestant));
    }
    parts
}
