// Hides the instructions that lack a word of the query. Enter opens the best match.
const search = document.getElementById("search");
const entries = [...document.querySelectorAll(".category li")].map((item) => ({
  item,
  link: item.querySelector("a"),
  text: `${item.textContent} ${item.closest("section").id} ${item.dataset.words}`.toLowerCase(),
}));

function filter() {
  const words = search.value.toLowerCase().split(/[\s.]+/);
  for (const { item, text } of entries) item.hidden = !words.every((word) => text.includes(word));
  for (const section of document.querySelectorAll(".category"))
    section.hidden = !section.querySelector("li:not([hidden])");
  document.getElementById("nothing").hidden = entries.some(({ item }) => !item.hidden);
}

search.addEventListener("input", filter);
search.addEventListener("keydown", (event) => {
  const shown = entries.filter(({ item }) => !item.hidden);
  const mnemonic = search.value.trim().toUpperCase().split(/[\s.]/)[0];
  const best = shown.find(({ link }) => link.textContent === mnemonic) ?? shown[0];
  if (event.key === "Enter" && best) best.link.click();
});

// A link may carry a query, as in index.html?q=atomic.
search.value ||= new URLSearchParams(location.search).get("q") ?? "";
filter();
