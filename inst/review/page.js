// The toolbar, the keyboard, and saving and loading.
/* global byId, html, counted, review, decisions, decisionsAsCsv, decisionsFromCsv, list */
/* global suggestedFields */
"use strict";

let unsaved = false;
let announcing = null;

function announce(text) {
  byId("announcement").textContent = text;
  clearTimeout(announcing);
  announcing = setTimeout(() => byId("announcement").replaceChildren(), 6000);
}

function showProgress() {
  const total = review.findings.length;
  const decided = review.findings.filter((finding) => decisions.of(finding).decision).length;
  byId("progress-text").textContent = `${counted(decided)} of ${counted(total)} decided`;
  Object.assign(byId("progress"), { max: total, value: decided });
  byId("undo").disabled = !decisions.canUndo();
  byId("unstored").hidden = decisions.isStored();
}

function undo() {
  if (!decisions.canUndo()) return;
  const findings = decisions.undo();
  if (findings.length === 1) list.reveal(findings[0]);
  announce(
    `Undone for ${findings.length === 1 ? `finding ${findings[0].index + 1}` : counted(findings.length, "finding")}.`,
  );
}

function decideAll(findings, fieldsOf) {
  const changed = decisions.change(findings.map((finding) => [finding, fieldsOf(finding)]));
  announce(`Changed ${counted(changed, "finding")}.${changed > 0 ? " Undo takes it back." : ""}`);
}

function save() {
  const href = URL.createObjectURL(new Blob([decisionsAsCsv()], { type: "text/csv" }));
  html("a", { href, download: review.file }).click();
  unsaved = false;
  announce(`Saved as ${review.file}, among your downloads.`);
}

async function load() {
  const [file] = byId("file").files;
  if (!file) return;
  const { changes, faults } = decisionsFromCsv(await file.text());
  // Otherwise choosing the same file again would do nothing.
  byId("file").value = "";
  decisions.change(changes);
  list.filter();
  const listed = [
    ...faults.slice(0, 8),
    faults.length > 8 && `And ${counted(faults.length - 8)} more.`,
  ];
  const close = html("button", { type: "button", class: "link" }, "Close");
  close.addEventListener("click", () => (byId("report").hidden = true));
  byId("report").replaceChildren(
    html(
      "p",
      {},
      `Loaded ${counted(changes.length, "decision")} from ${file.name}. ${faults.length > 0 ? "Not loaded: " : ""}`,
    ),
    html("ul", {}, ...listed.map((fault) => fault && html("li", {}, fault))),
    close,
  );
  byId("report").hidden = false;
  byId("report").scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const { finding, card } = list.current();
  if (event.target.matches("input, select")) {
    const leaves = ["enter", "escape"].includes(key) && !event.isComposing;
    if (leaves && card?.contains(event.target)) card.focus({ preventScroll: true });
    return;
  }
  const decide = (fields) => {
    // A key must not decide a finding that is out of sight.
    const { top, bottom } = card.getBoundingClientRect();
    if (bottom < 100 || top > innerHeight - 100) return list.move(0);
    decisions.change([[finding, fields]]);
    list.move(fields.decision ? 1 : 0);
  };
  const onCard = {
    j: () => list.move(card.contains(document.activeElement) ? 1 : 0),
    k: () => list.move(-1),
    w: () => decide({ decision: "wrong" }),
    r: () => decide({ decision: "right" }),
    s: () => finding.offer && decide(suggestedFields(finding)),
    x: () => decide({ decision: "" }),
    c: () => card.querySelector(".corrected").focus(),
    n: () => card.querySelector(".note").focus(),
  };
  const actions =
    event.ctrlKey || event.metaKey ? { z: undo, s: save } : { u: undo, ...(card && onCard) };
  if (event.altKey || event.shiftKey || !Object.hasOwn(actions, key)) return;
  event.preventDefault();
  actions[key]();
}

function start() {
  const onClick = {
    undo,
    save,
    load: () => byId("file").click(),
    "all-wrong": () => decideAll(list.targets(), () => ({ decision: "wrong" })),
    "all-right": () => decideAll(list.targets(), () => ({ decision: "right" })),
    "all-clear": () => decideAll(list.targets(), () => ({ decision: "" })),
    "all-suggested": () =>
      decideAll(
        list.targets().filter((finding) => finding.offer),
        suggestedFields,
      ),
  };
  for (const [id, action] of Object.entries(onClick)) byId(id).addEventListener("click", action);
  byId("file").addEventListener("change", load);
  document.addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => {
    if (unsaved && !decisions.isStored()) event.preventDefault();
  });
  decisions.onChange(() => {
    unsaved = true;
    list.refresh();
    showProgress();
  });
  list.filter();
  showProgress();
  byId("review").hidden = false;
}

if (review.findings.length > 0) start();
