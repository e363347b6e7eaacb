// Making elements and calling the server. A string always becomes text, never markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** html("button", { class: "primary", onclick: start }, "Start"). Null and false are left out. */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A GET, or with a body a POST of JSON. Throws an Error with a message that is fit to show. */
export async function request(path, body) {
  const get = { headers: { Accept: "application/json" } };
  const post = {
    method: "POST",
    headers: { ...get.headers, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, body === undefined ? get : post).catch(() => {
    throw new Error("The server does not answer. Is `tiltyard serve` still running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : await response.text());
}

/** As `request`, for an answer in JSON. */
export async function api(path, body) {
  return (await request(path, body)).json();
}

/** Messages are written for a terminal too, where backticks mark a command or a name. */
export function prose(message) {
  return message.split(/(?<!\w)`([^`\n]+)`(?!\w)/)
    .map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

export function counted(number, thing, plural = `${thing}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? thing : plural}`;
}

export function errorBox(error) {
  return html("p", { class: "notice error", role: "alert" }, prose(error.message));
}

export function runUrl(name) {
  return `/runs/${encodeURIComponent(name)}`;
}
