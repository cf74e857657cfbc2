// Keeps a value for as long as the browser's tab is open, and hands it back to a session that lacks it.
export default function ({ data: { key, value }, setTriggerValue }) {
  const name = `sda-${key}`;
  if (value !== null) sessionStorage.setItem(name, value);
  else if (sessionStorage.getItem(name)) setTriggerValue("recalled", { [key]: sessionStorage.getItem(name) });
}
