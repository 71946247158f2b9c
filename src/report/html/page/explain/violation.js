// A violation's detail, with its figures rounded.

import { html } from "../dom.js";
import { roundedApart } from "../format.js";
import { withCodeSpans } from "../layout.js";

/** A name in backticks, which is left alone, or a number that is not an instant or a factor. */
const NAME_OR_FIGURE = /`[^`]*`|(?<![\w.#])(\d+(?:\.\d+)?)(?!\.?\d| s\b| times)/g;

function withRoundedFigures(text) {
  const figures = [...text.matchAll(NAME_OR_FIGURE)].flatMap(([, figure]) => figure ?? []);
  const rounded = roundedApart(figures.map(Number));
  return text.replace(NAME_OR_FIGURE, (whole, figure) => {
    const short = figure && rounded[figures.indexOf(figure)];
    return figure?.includes(".") && short.length < figure.length ? short : whole;
  });
}

/** The exact figures are in its tooltip. */
export const detailOf = (text) =>
  html("span", { title: text }, withCodeSpans(withRoundedFigures(text)));
