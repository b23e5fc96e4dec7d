// Starts the page's modules. It is not one itself, since a browser refuses those from file://.
(() => {
  const data = JSON.parse(document.getElementById("page-data").textContent);

  // Gives each cell a button that only says why it cannot run.
  function explain(reason) {
    document.querySelectorAll("article div.cell").forEach((cell, i) => {
      const input = cell.querySelector(".cell_input");
      if (!input || (data.kind === "set" ? !input.textContent.includes("lc.check(") : data.parts[i].lacks)) return;
      const name = data.kind === "set" ? "Check" : "Run";
      input.insertAdjacentHTML("beforeend", `<div class="cell-bar"><button class="primary">${name}</button><span class="cell-status" role="status"></span></div>`);
      const [button, status] = input.lastChild.children;
      button.onclick = () => (status.textContent = reason);
    });
  }

  if (location.protocol === "file:") {
    return explain("A page opened as a file cannot run Python. Serve the site: in its top folder, run "
      + "“python3 -m http.server”, and open the address that it prints. In the course's own folder, run “make serve”.");
  }
  import(new URL(data.kind === "chapter" ? "chapter.js" : "work.js", document.currentScript.src)).catch((error) => {
    explain("The page's scripts could not be loaded. Reload it, in a tab of its own if it is inside another page.");
    throw error;
  });
})();
