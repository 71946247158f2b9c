import { calibrationPage } from "./calibration.js";
import { comparePage } from "./compare.js";
import { html } from "./dom.js";
import { runPage } from "./run/run.js";
import { stressPage } from "./stress.js";
import { sweepPage } from "./sweep.js";
import { themeButton } from "./theme.js";

const PAGES = {
  run: runPage,
  stress: stressPage,
  sweep: sweepPage,
  compare: comparePage,
  calibration: calibrationPage,
};

function showPage({ title, subtitle, head, sections }) {
  const heading = [html("h1", {}, title), html("p", { class: "faint" }, subtitle)];
  const main = html("main", {}, heading, head, sections);
  const links = [...main.querySelectorAll("section")].map((section, at) => {
    section.id = `section-${at + 1}`;
    return html("a", { href: `#${section.id}` }, section.querySelector("h2").textContent);
  });
  const bar = html("div", {}, html("b", {}, "waybench"), html("nav", {}, links), themeButton());
  document.title = `${title} · waybench`;
  document.body.append(html("header", { class: "bar" }, bar), main);
}

const results = JSON.parse(document.getElementById("results").textContent);
showPage(PAGES[results.kind](results));
