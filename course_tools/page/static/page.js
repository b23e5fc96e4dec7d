// What the build says of this page (see cells.py), and the address of the site's top folder.
export const page = JSON.parse(document.getElementById("page-data").textContent);
export const root = new URL(document.documentElement.dataset.content_root, location.href);
export const notebookAddress = new URL(page.file, root);
