// Moves the keyboard focus to the top of each new page. Streamlit would leave it where the last page's button was.
let shown;

export default function ({ data, parentElement }) {
  if (shown !== undefined && shown !== data) {
    const marker = parentElement.querySelector("span") ?? parentElement.appendChild(document.createElement("span"));
    marker.tabIndex = -1;
    marker.focus({ preventScroll: true });
  }
  shown = data;
}
