// The reviewer's decisions: their history, and their copy in the browser's storage.
/* global review */
/* exported decisions */
"use strict";

const decisions = (() => {
  // All files on a computer may share one storage, so the key is a hash (FNV-1a) of the findings.
  const key = (() => {
    const text = JSON.stringify(review.findings.map((f) => [f.column.name, f.lines, f.decision]));
    let hash = 0x811c9dc5;
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
    return `svrtrim-review-${hash >>> 0}-${text.length}`;
  })();
  const history = [];
  let made = {};
  let stored = true;
  let listener = () => {};

  function restore() {
    try {
      made = JSON.parse(localStorage.getItem(key)) ?? {};
    } catch {
      stored = false;
    }
  }

  function store() {
    try {
      localStorage.setItem(key, JSON.stringify(made));
      stored = true;
    } catch {
      stored = false;
    }
  }

  // A finding starts with the decision, if any, that R was given.
  function of(finding) {
    const { decision = "", corrected = "", note = "" } = made[finding.index] ?? finding;
    return { decision, corrected, note };
  }

  // Applies pairs of a finding and its new fields as one step, and returns how many it changed.
  // Steps in a row with the same `typing` are undone together.
  function change(pairs, typing = null) {
    const before = [];
    for (const [finding, fields] of pairs) {
      const old = of(finding);
      const next = { ...old, ...fields };
      if (next.decision !== "wrong") next.corrected = "";
      if (Object.keys(old).every((name) => old[name] === next[name])) continue;
      before.push([finding, old]);
      made[finding.index] = next;
    }
    if (before.length === 0) return 0;
    if (!typing || history.at(-1)?.typing !== typing) history.push({ before, typing });
    store();
    listener();
    return before.length;
  }

  // Takes back the last step, and returns its findings.
  function undo() {
    const { before = [] } = history.pop() ?? {};
    for (const [finding, old] of before) made[finding.index] = old;
    store();
    listener();
    return before.map(([finding]) => finding);
  }

  restore();
  // The same page may be open in another tab, whose work must not be overwritten.
  addEventListener("storage", (event) => {
    if (event.key !== key) return;
    restore();
    listener();
  });

  return {
    of,
    change,
    undo,
    canUndo: () => history.length > 0,
    isStored: () => stored,
    onChange: (callback) => (listener = callback),
  };
})();
