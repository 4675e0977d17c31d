// Makes a chart's SVG and PNG files from the page, so that they need no folder beside the report.
for (const link of document.querySelectorAll(".chart a[data-format]")) {
  const chart = link.closest(".chart");
  const name = link.getAttribute("href").split("/").pop();
  const save = (blob) => {
    Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(blob) }).click();
  };
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const text = new XMLSerializer().serializeToString(chart.querySelector(".wide > svg"));
    if (link.dataset.format === "svg") return save(new Blob([text], { type: "image/svg+xml" }));
    const picture = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
    await picture.decode();
    const { width, height } = chart.dataset;
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(picture, 0, 0, width, height);
    canvas.toBlob(save);
  });
}
