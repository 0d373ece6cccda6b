/** @import { Changes, Child } from "../types.js" @import { App } from "../app/app.js" */
import { h, set } from "./dom.js";
import { card, meter } from "./parts.js";
import { countText, percent } from "./units.js";

/**
 * A narrow card leaves out those that are `spare`.
 * @template T
 * @typedef {{ title: string, value(row: T): number, text(value: number): string, spare?: boolean }} Figure
 */

/**
 * @template T
 * @typedef {object} Ranking
 * @property {string} key names the card in the state
 * @property {string} title
 * @property {Child} [aside]
 * @property {T[]} rows in their first order
 * @property {(row: T) => Child} name
 * @property {(row: T) => Changes | null} leadsTo
 * @property {Figure<T>[]} figures the first has a share and a bar; several get headings that sort
 * @property {number} whole
 * @property {(row: T) => string} [colour]
 * @property {(row: T) => Child} [below]
 * @property {(rows: T[], count: number) => T[]} [pick] so many of them, if not the first
 */

const FEW = 8;
const MOST = 500;

/** @param {{ spare?: boolean }} figure */
const cellTag = ({ spare }) => (spare ? "span.number.spare" : "span.number");

/** A link that shows a card's first rows or all. @param {App} app @param {string} key @param {number} count */
export function moreLink(app, key, count, few = FEW) {
  const all = app.state.more === key;
  const more = count > MOST ? `Show ${MOST} of ${countText(count)}` : `Show all ${countText(count)}`;
  return count > few && set(app.link({ more: all ? null : key }, all ? "Show fewer" : more), { class: "more" });
}

/** @template T @param {App} app @param {Ranking<T>} ranking @param {Figure<T> | undefined} sorter */
function headings(app, { key, figures }, sorter) {
  const [first, ...rest] = figures.map((figure) =>
    set(h(cellTag(figure), app.link({ [`sort.${key}`]: figure.title }, figure.title)), {
      "aria-sort": figure === sorter && "descending",
    }),
  );
  return rest.length > 0 && h(".ranks.head", h("span"), first, h("span.number"), rest, h("span.no-meter"));
}

/** The largest of something. @template T @param {App} app @param {Ranking<T>} ranking */
export function rankedCard(app, ranking) {
  const { key, rows, figures, whole, pick = (all, count) => all.slice(0, count) } = ranking;
  if (!rows.length) return null;
  const sorter = figures.find(({ title }) => title === app.state[`sort.${key}`]);
  const sorted = sorter ? rows.toSorted((a, b) => sorter.value(b) - sorter.value(a)) : rows;
  const lines = pick(sorted, app.state.more === key ? MOST : FEW).map((row) => {
    const [first, ...rest] = figures.map((one) => h(cellTag(one), one.value(row) ? one.text(one.value(row)) : "–"));
    const part = figures[0].value(row);
    const share = h("b.number", percent(part, whole));
    const cells = [h("span.placed", ranking.name(row)), first, share, rest, meter(part, whole, ranking.colour?.(row))];
    const changes = ranking.leadsTo(row);
    return [set(changes ? app.link(changes, cells) : h("", cells), { class: "ranks rank" }), ranking.below?.(row)];
  });
  const element = card(
    ranking.title,
    ranking.aside,
    headings(app, ranking, sorter),
    lines,
    moreLink(app, key, rows.length),
  );
  return set(element, { class: figures.length > 3 ? "card wide" : "card" });
}
