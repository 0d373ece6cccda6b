/** @import { Child } from "../types.js" */
import { fill, h, set } from "./dom.js";

const TIP_MARGIN = 14;
const tip = set(h(".tooltip"), { hidden: true, role: "tooltip" });

export function hideTip() {
  tip.hidden = true;
}

/** @param {MouseEvent} event @param {Child[]} content */
export function showTip({ clientX, clientY }, ...content) {
  if (!tip.isConnected) document.body.append(tip);
  fill(tip, content).hidden = false;
  const { offsetWidth, offsetHeight } = tip;
  const below = clientY + TIP_MARGIN * 2 + offsetHeight < innerHeight;
  const left = Math.max(Math.min(clientX + TIP_MARGIN, innerWidth - offsetWidth - TIP_MARGIN), 0);
  tip.style.translate = `${left}px ${below ? clientY + TIP_MARGIN : clientY - TIP_MARGIN - offsetHeight}px`;
}

/** @param {(Child[] | false)[]} rows a label, a value and a share each */
export const tipFigures = (rows) =>
  h(
    ".tip-figures",
    rows.map((row) => row && [h("span", row[0]), h("b", row[1]), h("span", row[2])]),
  );
