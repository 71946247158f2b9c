//! The scaling plots: what an entity costs each side, against how many there are.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

use crate::figures::Figure;

/// Okabe and Ito's colours, which colour-blind people can tell apart.
const SIDES: [(&str, RGBColor); 4] = [
    ("hecs", RGBColor(230, 159, 0)),
    ("bevy_ecs", RGBColor(204, 121, 167)),
    ("waybench", RGBColor(0, 114, 178)),
    ("floor", RGBColor(110, 110, 110)),
];

pub fn draw(figures: &[Figure], path: &Path) -> Result<(), Box<dyn Error>> {
    let page = SVGBackend::new(path, (1000, 400)).into_drawing_area();
    page.fill(&WHITE)?;
    let plots =
        [("patrol", "Patrol step, one thread"), ("tick", "Whole tick with claims, one thread")];
    for (area, (work, title)) in page.split_evenly((1, 2)).iter().zip(plots) {
        let shown: Vec<&Figure> =
            figures.iter().filter(|figure| figure.work == work && figure.threads == 1).collect();
        let most = |value: fn(&Figure) -> f64| {
            shown.iter().map(|figure| value(figure)).fold(1.0, f64::max)
        };

        let (sizes, costs) = (
            700.0..1.5 * most(|figure| figure.size as f64),
            0.0..1.55 * most(|figure| figure.cost),
        );
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(52)
            .build_cartesian_2d(sizes.log_scale(), costs)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style(("sans-serif", 16))
            .x_label_formatter(&|&size| {
                if size < 1e6 { format!("{} k", size / 1e3) } else { format!("{} M", size / 1e6) }
            })
            .x_desc("entities")
            .y_desc("ns for each entity in a tick")
            .draw()?;
        for (side, colour) in SIDES {
            let points = shown
                .iter()
                .filter(|figure| figure.side == side)
                .map(|figure| (figure.size as f64, figure.cost));
            chart
                .draw_series(
                    LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3),
                )?
                .label(side)
                .legend(move |(x, y)| {
                    PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3))
                });
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 16))
            .background_style(WHITE)
            .draw()?;
    }
    Ok(page.present()?)
}
