// What stands under a table, from agent/frontends/chat/tables.py.
import { make, small } from "./dom.js";

export const underTable = ({ charts = [], downloads }) => [
  downloads && small("Download this table: ", downloads.map(({ label, url }, at) => [at > 0 && " · ", make("a", { href: url, download: true }, label)])),
  charts.map(drawChart),
];

const drawChart = ({ title, bars }) =>
  make(
    "figure",
    { class: "gw-chart" },
    make("figcaption", { dir: "auto" }, title),
    bars.map((bar) => [
      make("span", { dir: "auto" }, bar.label),
      make("div", {}, make("i", { style: `margin-left: ${100 * bar.start}%; width: ${100 * bar.length}%` })),
      make("span", {}, bar.shown),
    ]),
  );
