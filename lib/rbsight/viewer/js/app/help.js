import { h } from "../ui/dom.js";
import { button } from "../ui/parts.js";

const SHORTCUTS = [
  ["1 – 9", "Go to a tab; again, to its next view"],
  ["/", "Search by name or file; /this/ is a regular expression"],
  ["↑ ↓ ← →", "Move through a table, the call tree or the flame graph"],
  ["Enter", "Open the selected row"],
  ["g c t s m", "Show the selected method's flame graph, callers, place in the tree, source or machine code"],
  ["i", "Invert the flame graph"],
  ["f", "Fold or unfold the flame graph's chains of library frames"],
  ["+ − ← →", "Zoom and pan the timeline"],
  ["h", "Follow the hot path in the call tree"],
  ["Esc", "Zoom out, then clear the search, the selection and the range"],
  ["Alt ←", "Go back; the address always links to what you see"],
];

export function helpDialog() {
  const dialog = document.createElement("dialog");
  dialog.append(
    h("h2", "Keyboard shortcuts"),
    h(
      "dl",
      SHORTCUTS.map(([keys, what]) => [h("dt", h("kbd", keys)), h("dd", what)]),
    ),
    button("Close", () => dialog.close(), "Esc"),
  );
  dialog.addEventListener("click", ({ offsetX, offsetY, target }) => {
    const inside = offsetX >= 0 && offsetX <= dialog.offsetWidth && offsetY >= 0 && offsetY <= dialog.offsetHeight;
    if (target === dialog && !inside) dialog.close();
  });
  return dialog;
}
