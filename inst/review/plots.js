// The small plot of a finding. The recorded value is a cross and the suggestion a diamond, so that
// no meaning rests on colour.
/* global svg, counted */
/* exported plotOf */
"use strict";

const plotSize = { width: 360, height: 150 };

function plotOf(finding) {
  const draw = { spread: spreadPlot, tally: tallyPlot, series: seriesPlot }[finding.plot];
  if (!draw) return null;
  const { description, parts, height = plotSize.height } = draw(finding);
  const viewBox = `0 0 ${plotSize.width} ${height}`;
  return svg("svg", { viewBox, role: "img", "aria-label": description }, ...parts);
}

function cross(x, y) {
  return svg("path", { class: "recorded", d: `M${x - 4.5},${y - 4.5}l9,9m0,-9l-9,9` });
}

function diamond(x, y) {
  return svg("path", { class: "suggestion", d: `M${x},${y - 6}l6,6l-6,6l-6,-6z` });
}

function rule(x1, y1, x2, y2, name = "axis") {
  return svg("line", { class: name, x1, y1, x2, y2 });
}

function caption(x, y, text, anchor = "start", name = "") {
  return svg("text", { x, y, "text-anchor": anchor, class: name }, text);
}

function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

function legend(finding, hasSuggestion) {
  // A long value is in the line above the plot.
  const key = (word, value = "") => (value.length > 10 ? word : `${word} ${value}`);
  const recorded = key("Recorded", finding.lines.length > 1 ? "" : finding.shown);
  const suggested = key(finding.offer ? "Suggested" : "Expected", finding.suggestion);
  return [
    cross(7, 9),
    caption(18, 13, recorded, "start", "key"),
    hasSuggestion && diamond(182, 9),
    hasSuggestion && caption(193, 13, suggested, "start", "key"),
  ];
}

function linear(from, to, start, end) {
  return (value) => start + (to > from ? (value - from) / (to - from) : 0.5) * (end - start);
}

// About `count` round numbers between two
function ticks(from, to, count) {
  if (!(to > from)) return [from];
  const power = 10 ** Math.floor(Math.log10((to - from) / count));
  const step =
    power * [1, 2, 5, 10].find((factor) => (to - from) / (power * factor) <= count + 0.5);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, k) => (first + k) * step);
}

function tickText(value, column) {
  if (column.kind === "date") return new Date(value * 864e5).toISOString().slice(0, 10);
  if (column.kind === "time") return new Date(value * 1e3).toISOString().slice(0, 10);
  const size = Math.abs(value);
  if (size > 0 && (size < 1e-4 || size >= 1e15))
    return Number(value.toPrecision(4)).toExponential();
  const notation = size >= 1e6 ? "compact" : "standard";
  return value.toLocaleString("en-GB", {
    notation,
    useGrouping: size >= 1e4,
    maximumSignificantDigits: 8,
  });
}

// A number among the whole column, the rows like it, and the range that was expected
function spreadPlot(finding) {
  const { column, at, target, lower, upper } = finding;
  const { from, to, counts } = column.bins;
  const near = finding.marks.map(([, value]) => value);
  const inner = [from, to, target, ...near].filter(Number.isFinite);
  let [low, high] = [Math.min(...inner), Math.max(...inner)];
  const span = high - low;
  // A far value would squeeze all else into a line, so it stands beyond a break in the axis.
  const side = at > high + span ? 1 : at < low - span ? -1 : 0;
  for (const value of [side === 0 ? at : null, lower, upper].filter(Number.isFinite)) {
    low = Math.min(low, Math.max(value, Math.min(...inner) - span));
    high = Math.max(high, Math.min(value, Math.max(...inner) + span));
  }
  const [left, right, base] = [72, plotSize.width - 14, 128];
  const x = linear(low, high, left + (side < 0 ? 44 : 0), right - (side > 0 ? 44 : 0));
  const within = (value) => x(Math.min(Math.max(value, low), high));
  const recorded = [left + 4, x(at), right - 4][side + 1];
  const gap = side < 0 ? left + 22 : right - 22;
  const tallest = Math.max(...counts);
  const width = (x(to) - x(from)) / counts.length;
  const bar = (count, k) => {
    const height = count && Math.max(1, (38 * count) / tallest);
    return svg("rect", {
      class: "bar",
      x: x(from) + k * width,
      y: base - height,
      width: Math.max(width * 0.9, 1),
      height,
    });
  };
  const hasRange = Number.isFinite(lower) && Number.isFinite(upper);
  const dated = ["date", "time"].includes(column.kind);
  return {
    description: `${column.name}: recorded ${finding.shown}, among the rows like it and all rows`,
    parts: [
      ...legend(finding, Number.isFinite(target)),
      ...[
        ["This row", 44],
        ["Rows like it", 74],
        ["All rows", 118],
      ].map(([text, y]) => caption(0, y, text)),
      ...counts.map(bar),
      rule(left, 40, right, 40, "lane"),
      rule(left, 70, right, 70, "lane"),
      rule(left, base, right, base),
      ...ticks(low, high, dated ? 2 : 4).flatMap((value) => [
        rule(x(value), base, x(value), base + 4),
        caption(
          Math.min(x(value), right - (dated ? 18 : 6)),
          base + 16,
          tickText(value, column),
          "middle",
        ),
      ]),
      side !== 0 && svg("path", { class: "gap", d: `M${gap - 5},${base + 6}l5,-12h5l-5,12z` }),
      hasRange &&
        svg(
          "path",
          { class: "range", d: `M${within(lower)},40H${within(upper)}` },
          svg("title", {}, "The expected range"),
        ),
      ...near.map((value) => svg("circle", { class: "peer", cx: x(value), cy: 70, r: 3.5 })),
      ...(Number.isFinite(target)
        ? [rule(x(target), 46, x(target), base, "drop suggestion"), diamond(x(target), 40)]
        : []),
      ...(Number.isFinite(recorded)
        ? [rule(recorded, 46, recorded, base, "drop recorded"), cross(recorded, 40)]
        : []),
    ],
  };
}

// How many rows have each label
function tallyPlot(finding) {
  const tallies = finding.marks.map(([label, count]) => ({ label, count: Number(count) }));
  const x = linear(0, Math.max(1, ...tallies.map(({ count }) => count)), 0, 160);
  const title = finding.among
    ? `Among the ${counted(finding.among, "row")} most like it`
    : "Among all rows";
  const bars = tallies.flatMap(({ label, count }, k) => {
    const y = 54 + 20 * k;
    return [
      label === finding.shown && cross(7, y),
      label === finding.suggestion && diamond(7, y),
      caption(18, y + 4, shortened(label, 18), "start", "key"),
      svg("rect", { class: "bar", x: 140, y: y - 7, width: Math.max(x(count), 1), height: 14 }),
      caption(146 + x(count), y + 4, counted(count)),
    ];
  });
  return {
    description: `${title}: ${tallies.map(({ label, count }) => `${label}, ${count}`).join("; ")}`,
    parts: [...legend(finding, Boolean(finding.suggestion)), caption(0, 36, title), ...bars],
    height: 48 + 20 * tallies.length,
  };
}

// A run among the readings before and after it. A mark is a time from 0 to 1,000, a value, and
// whether it is in the run.
function seriesPlot(finding) {
  const { marks, target } = finding;
  const values = [...marks.map(([, value]) => value), target].filter(Number.isFinite);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [left, right, base] = [48, plotSize.width - 8, 128];
  const x = linear(0, 1000, left + 6, right - 6);
  const y = linear(low, high, base - 8, 32);
  const run = marks.filter(([, , inside]) => inside);
  const [start, end] = [run[0], run.at(-1)].map((mark) => x(mark?.[0] ?? 0));
  const points = (some) => some.map(([time, value]) => `${x(time)},${y(value)}`).join(" ");
  return {
    description: `${finding.column.name} over time, with ${counted(finding.lines.length, "reading")} marked`,
    parts: [
      ...legend(finding, Number.isFinite(target)),
      svg("rect", {
        class: "run",
        x: start - 6,
        y: 24,
        width: end - start + 12,
        height: base - 24,
      }),
      ...ticks(low, high, 5).flatMap((value) => [
        rule(left, y(value), right, y(value), "lane"),
        caption(left - 5, y(value) + 4, tickText(value, finding.column), "end"),
      ]),
      rule(left, base, right, base),
      caption(left, base + 16, finding.since),
      caption(right, base + 16, finding.until, "end"),
      svg("polyline", { class: "series", points: points(marks) }),
      run.length > 8 && svg("polyline", { class: "recorded", points: points(run) }),
      Number.isFinite(target) && diamond(start, y(target)),
      ...(run.length > 8 ? [run[0], run.at(-1)] : run).map(([time, value]) =>
        cross(x(time), y(value)),
      ),
    ],
  };
}
