// What every page needs of the browser, beyond what Streamlit does.
const OWN_MENU_ENTRY = ':is([data-testid^="stTopNav"], [data-testid="stSidebarNavLink"])[aria-current="page"]';
const MOVES_ROWS = '[class*="st-key-remove_"], [class*="st-key-up_"]';

let shown;

// Streamlit would leave the keyboard focus where the last page's button was.
function focusTop(parentElement) {
  const marker = parentElement.querySelector("span") ?? parentElement.appendChild(document.createElement("span"));
  marker.tabIndex = -1;
  marker.focus({ preventScroll: true });
}

// A closed select box has one line, so a long choice is shown whole under the pointer.
function showWholeChoice({ target }) {
  if (target.matches?.(".stSelectbox input"))
    target.title = target.scrollWidth > target.clientWidth ? target.value : "";
}

// Streamlit makes each change of the address a step for Back, even one that only fills in what a page began with.
function keepHistoryToWhatTheUserDid() {
  let hasActed = false;
  for (const type of ["pointerup", "click", "keydown", "change"])
    document.addEventListener(type, () => (hasActed = true), { capture: true });
  const push = history.pushState;
  history.pushState = (...entry) => {
    (hasActed ? push : history.replaceState).apply(history, entry);
    hasActed = false;
  };
  // The first page may have filled its address in before this script came. Only a loaded address has no state.
  const isFirstEntrySpare = performance.getEntriesByType("navigation")[0].name !== location.href;
  window.addEventListener("popstate", () => {
    hasActed = false;
    if (isFirstEntrySpare && history.state === null && !location.hash) history.back();
  });
}

// When the server turns an open tab away, Streamlit blames CORS. A reload asks for the new passcode.
async function reloadIfTurnedAway() {
  if (document.querySelector('[data-test-connection-state="CONNECTED"]')) return;
  const answer = await fetch(location.href, { method: "HEAD", cache: "no-store" }).catch(() => null);
  if (answer?.status === 403) location.reload();
}

// The second half of a double click would land on the next row's button. Only the browser knows the time between them.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest(MOVES_ROWS)) event.stopImmediatePropagation();
}

if (!window.sdaIsFramed) {
  window.sdaIsFramed = true;
  keepHistoryToWhatTheUserDid();
  setInterval(reloadIfTurnedAway, 1000);
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  document.addEventListener("pointerover", showWholeChoice);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const place = JSON.stringify(data);
  if (shown !== undefined && shown !== place) focusTop(parentElement);
  shown = place;

  // Streamlit keeps the address when the menu's entry for the open page is chosen, so an open run would stay open.
  const backToList = (event) => {
    if (data.item.length && event.target.closest(OWN_MENU_ENTRY)) setTriggerValue("back_to_list", true);
  };
  parentElement.listening?.abort();
  const listening = (parentElement.listening = new AbortController());
  document.addEventListener("click", backToList, { capture: true, signal: listening.signal });
  return () => listening.abort();
}
