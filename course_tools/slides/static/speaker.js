// The speaker's window is the same deck with "?speaker", beside its notes and a clock. It holds a
// third copy, "?upcoming", one step ahead. Each copy passes news on, but never back to its source.
"use strict";

window.Speaker = (() => {
  const query = new URLSearchParams(location.search);
  const role = ["speaker", "upcoming"].find((name) => query.has(name)) ?? "room";
  const above = { speaker: opener, upcoming: parent }[role];
  const explorers = () => [...document.querySelectorAll(".explorer")];
  const place = () => ({ ...Reveal.getState(), overview: undefined });
  let below; // the room's speaker, or the speaker's upcoming copy, once it has called
  let agreed; // the place that was last told or heard
  document.documentElement.dataset.role = role;

  // A deck that is opened from a file has no origin to name.
  function tell(news, listeners = [above, below]) {
    for (const listener of listeners) listener?.postMessage({ ...news, deck: location.pathname }, "*");
  }

  function tellPlace() {
    if (agreed === JSON.stringify(place())) return;
    agreed = JSON.stringify(place());
    tell({ place: place() });
  }

  function follow(news, source) {
    if (news.place) Reveal.setState(news.place);
    if (news.place && role === "upcoming") Reveal.next();
    agreed = JSON.stringify(place());
    for (const [k, state] of news.states ?? []) Explorers.set(explorers()[k], state);
    tell({ place: news.place, states: news.states }, [source === above ? below : above]);
  }

  function hear({ source, data: news }) {
    const isFromBelow = source && source !== window && (source.opener ?? source.parent) === window;
    if (!news?.deck || !(isFromBelow || source === above)) return;
    const isSameDeck = news.deck === location.pathname, isNew = news.hello || source !== below;
    if (isFromBelow) below = source;
    if (isSameDeck && (news.place || news.states)) follow(news, source);
    else if (isFromBelow && (isNew || !isSameDeck)) {
      tell({ place: place(), states: explorers().map((one, k) => [k, Explorers.state(one)]) }, [below]);
    } else if (!isSameDeck) {
      location.replace(Object.assign(new URL(location), { pathname: news.deck, search: "speaker", hash: "" }));
    }
  }

  function openWindow() {
    if (below && !below.closed) return below.focus();
    below = open(`?speaker${location.hash}`, "speaker", "width=1100,height=700");
    if (!below) alert("The browser blocked the speaker's window. Allow pop-ups for this page.");
  }

  function keepInStep() {
    agreed = JSON.stringify(place());
    addEventListener("message", hear);
    tell({ hello: true });
    if (role === "upcoming") return;
    addEventListener("explorer-change", ({ target, detail }) => {
      tell({ states: [[explorers().indexOf(target), detail.state]] });
    });
    for (const move of ["slidechanged", "fragmentshown", "fragmenthidden", "paused", "resumed"]) {
      Reveal.on(move, () => queueMicrotask(tellPlace));
    }
    if (role === "room") return Reveal.addKeyBinding({ keyCode: 83, key: "S", description: "Speaker's window" }, openWindow);
    setInterval(() => tell({}, [above]), 1000); // so that a deck newly loaded in the room finds this window
    showLectern();
  }

  function showLectern() {
    const lectern = document.querySelector(".lectern");
    const [notes, elapsed, pace, layout] = [".notes", ".elapsed", ".pace", "select"].map((s) => lectern.querySelector(s));
    lectern.hidden = false;
    lectern.querySelector("iframe").src = "?upcoming";
    // A link would take this window, and with it the keys, away from the deck.
    addEventListener("click", (event) => event.target.closest("a") && event.preventDefault(), true);

    // The address keeps the clock's start through a reload.
    let start;
    const startAt = (time) => history.replaceState(null, "", `?speaker=${(start = time)}${location.hash}`);
    const planned = (count) => Reveal.getSlides().slice(0, count).reduce((sum, slide) => sum + 1000 * slide.dataset.timing, 0);
    const minutes = (time) => `${Math.floor(time / 60_000)}:${String(Math.floor(time / 1000) % 60).padStart(2, "0")}`;
    function showClock() {
      const spent = Date.now() - start, left = planned(Reveal.getIndices().h + 1) - spent;
      elapsed.textContent = minutes(spent);
      pace.textContent = `${minutes(Math.abs(left))} ${left < 0 ? "behind" : "to the end of this slide"}`;
      pace.classList.toggle("behind", left < 0);
      lectern.querySelector("time").textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
    }
    function showSlide() {
      notes.innerHTML = Reveal.getSlideNotes();
      notes.scrollTop = 0;
      showClock();
    }
    startAt(Number(query.get("speaker")) || Date.now());
    lectern.querySelector("button").onclick = () => startAt(Date.now() - planned(Reveal.getIndices().h));
    setInterval(showClock, 250);
    Reveal.on("slidechanged", showSlide);
    showSlide();

    // A browser may refuse storage, and the layout then lasts for this visit only.
    try { layout.value = localStorage.getItem("speaker-layout") ?? layout.value; } catch {}
    layout.onchange = () => {
      document.body.dataset.layout = layout.value;
      layout.blur();
      Reveal.layout();
      try { localStorage.setItem("speaker-layout", layout.value); } catch {}
    };
    layout.onchange();
  }

  return { keepInStep };
})();
