//! Figures and their Markdown tables.

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A table in which the first column of figures is ours, and lower is better.
pub(super) struct Table {
    /// How many of the columns after ours are the peers that ratios are taken against.
    rivals: usize,
}

impl Table {
    pub(super) fn start(title: &str, columns: &[&str], rivals: usize) -> Self {
        println!(
            "\n| {title} | {} | Ratio |\n|---|{}",
            columns.join(" | "),
            "--:|".repeat(columns.len() + 1)
        );
        Self { rivals }
    }

    pub(super) fn row(&self, label: &str, figures: &[Option<f64>]) {
        let best = figures.iter().skip(1).take(self.rivals).flatten().copied().min_by(f64::total_cmp);
        let ratio =
            best.zip(figures[0]).map_or_else(String::new, |(best, ours)| format!("{:.1}x", best / ours));
        let cells: Vec<String> =
            figures.iter().map(|figure| figure.map_or_else(|| "n/a".into(), rounded)).collect();
        println!("| {label} | {} | {ratio} |", cells.join(" | "));
    }
}

pub(super) fn rounded(figure: f64) -> String {
    format!("{figure:.*}", if figure < 1.0 { 2 } else { usize::from(figure < 100.0) })
}
