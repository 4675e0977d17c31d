// Gives each link the address of a file that is made from the page, so that the report needs no folder
// beside it. Unlike a handler for clicks, that also works for "Open in a new tab" and "Save link as".
const fileOf = {
  // A file that the link holds, compressed.
  async packed(link) {
    const packed = await fetch(`data:;base64,${link.dataset.packed}`);
    const bytes = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).blob();
    return new Blob([bytes], { type: link.type });
  },
  async picture(link) {
    const figure = link.closest("figure");
    const file = await (await fetch(figure.querySelector("img").src)).blob();
    for (const part of figure.querySelectorAll("image")) part.setAttribute("href", URL.createObjectURL(file));
    return file;
  },
  svg(link) {
    const drawing = link.closest("figure").querySelector(".drawing > svg");
    return new Blob([new XMLSerializer().serializeToString(drawing)], { type: "image/svg+xml" });
  },
  async png(link) {
    const source = `data:image/svg+xml,${encodeURIComponent(await fileOf.svg(link).text())}`;
    const picture = Object.assign(new Image(), { src: source });
    await picture.decode();
    const { width, height } = link.closest("figure").dataset;
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(picture, 0, 0, width, height);
    return new Promise((done) => canvas.toBlob(done));
  },
};

(async () => {
  // PNG files are slow to make, so they come last, and one at a time.
  const links = Array.from(document.querySelectorAll("a[data-from]"));
  links.sort((a, b) => (a.dataset.from === "png") - (b.dataset.from === "png"));
  for (const link of links) {
    // A link that fails keeps the address of the file in the report's folder.
    const file = await Promise.resolve(fileOf[link.dataset.from](link)).catch(() => null);
    if (file) link.href = URL.createObjectURL(file);
  }
})();
