// A claim's source, scrolled to its passage: the stored text, or a PDF's page as a picture.
import { ask, button, fill, make, small, sourceLine } from "./dom.js";
import { drawBlocks } from "./text.js";

// A key that is held down passes claims faster than their sources could be read.
const SETTLE_MS = 120;

export function drawSource(answer, claim, number) {
  const source = claim.passages[number];
  const path = `${answer.path}/claims/${encodeURIComponent(claim.id)}/sources/${number}`;
  const version = `?version=${answer.view.version}`;
  const quoted = () => source.passage && make("blockquote", { dir: "auto" }, make("mark", {}, source.passage));
  const page = make("div", { class: "gw-page", tabindex: 0, role: "document", "aria-label": source.title, "aria-busy": "true" }, quoted());
  const below = make("div", { class: "gw-caption" });

  async function showText(hasPicture) {
    const view = await (await ask(path + version)).json();
    fill(page, !view.is_marked && quoted(), drawBlocks(view.blocks).nodes);
    const about = `${view.is_cut ? "Part of the text" : "The text"} as it was read on ${view.read_on}.`;
    fill(below, small(about, !source.passage && " No passage in it was found for this claim."), hasPicture && button("Show the page", () => show(showPicture)));
    const mark = page.querySelector("mark");
    if (mark) page.scrollTop += mark.getBoundingClientRect().top - page.getBoundingClientRect().top - page.clientHeight / 3;
  }

  async function showPicture() {
    const reply = await ask(`${path}/page${version}`);
    const picture = make("img", { src: URL.createObjectURL(await reply.blob()), alt: `Page ${source.page}, which says: ${source.passage}` });
    await picture.decode();
    URL.revokeObjectURL(picture.src);
    const top = reply.headers.get("X-Passage-Top");
    picture.onclick = () => picture.toggleAttribute("data-large");
    fill(page, !top && quoted(), picture);
    fill(below, small("Choose the page to enlarge it."), button("Show the text", () => show(() => showText(true))));
    page.scrollTop = Number(top) * picture.height - page.clientHeight / 3;
  }

  async function show(draw) {
    try {
      await draw();
    } catch (error) {
      fill(below, small(error.message));
      if (error.status === 409) answer.reload().catch(() => {});
    }
    page.removeAttribute("aria-busy");
  }

  const first = source.page ? () => showPicture().catch(() => showText(false)) : showText;
  setTimeout(() => page.isConnected && show(first), SETTLE_MS);
  const title = make("p", { class: "gw-small gw-title", dir: "auto" }, make("span", { class: "gw-cite" }, String(source.number)), " ", sourceLine(source, source.place, source.is_snippet && "search snippet, not the page itself"));
  const isOnlyNear = source.passage && !source.other_figure && ["unsupported", "weak", "unchecked"].includes(claim.verdict);
  return [title, isOnlyNear && small("This is the nearest passage. It was not found to confirm the claim."), page, below];
}
