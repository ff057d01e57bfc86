// An input that shows one of the world's values, and never overwrites what the user is entering.

/** `commit(text)` returns a promise. Until it settles, the input keeps what was entered. */
export function field(input, commit) {
  const property = input.type === "checkbox" ? "checked" : "value";
  let [actual, isEdited, pending] = [null, false, 0];

  function show(value = actual) {
    actual = value;
    if (isEdited || pending || String(input[property]) === String(value)) return;
    input[property] = property === "checked" ? value === "true" : value;
    // So that typing replaces a value that moves, rather than joining it.
    if (input.type === "text" && input === document.activeElement) input.select();
  }

  async function send() {
    isEdited = false;
    pending++;
    const isAccepted = await commit(String(input[property])).then(() => true, () => false);
    pending--;
    if (!isAccepted) show();
  }

  input.addEventListener("input", () => (isEdited = true));
  input.addEventListener("change", send);
  input.addEventListener("blur", () => {
    if (isEdited) send();
  });
  input.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    isEdited = false;
    show();
  });
  return { show, send };
}
