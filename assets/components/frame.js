// A new page starts the keyboard at its top. Streamlit leaves it wherever the last page's button was.
let shown;

export default function ({ data, parentElement }) {
  if (shown !== undefined && shown !== data) {
    const marker = parentElement.querySelector("span") ?? parentElement.appendChild(document.createElement("span"));
    marker.tabIndex = -1;
    marker.focus({ preventScroll: true });
  }
  shown = data;
}
