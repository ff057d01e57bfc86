// The conversation with the server. The page asks for a frame only once it has shown the last, so
// a slow tab gets fewer frames and never a queue of old ones.

const IDLE_MS = 400;
const RETRY_MS = 2000;
const TAB = Math.random().toString(36).slice(2);

/** What outlasts a reload of the page. Each tab and each address has its own. */
export const remember = (name, value) => sessionStorage.setItem(location.pathname + name, JSON.stringify(value));
export const recall = (name) => JSON.parse(sessionStorage.getItem(location.pathname + name));

/** What this tab wants to see. Other tabs have their own. */
export const lens = { pane: null, agent: null, question: null, believed: false, slice: null, style: {}, ...recall("lens"), window: null };

let wake = () => {};
let isStale = false;

function refresh() {
  isStale = true;
  wake();
}

export function look(changes) {
  remember("lens", Object.assign(lens, changes));
  refresh();
}

export const choose = (agent) =>
  look({ agent, question: null, believed: lens.believed && agent !== null });

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  if (response.status === 403) throw new Error(await response.text());
  const reply = await response.json();
  if (reply.error) throw new Error(reply.error);
  return reply;
}

/** Posts that go one after another, since requests that are sent together may arrive in any order. */
function inOrder() {
  let last = Promise.resolve();
  return (path, body) => {
    const reply = last.then(() => post(path, body)).finally(refresh);
    last = reply.catch(() => {});
    return reply;
  };
}

// A wish is granted at once, so it does not queue behind what must wait for a tick to end.
const [postWish, postJob] = [inOrder(), inOrder()];

export const wish = (wanted) => postWish("wish", wanted).catch(() => {});

export const restart = (changes) => postJob("restart", changes);

export const ask = async (op, fields) => (await postJob("api", { op, ...fields })).result;

function rest(milliseconds) {
  return new Promise((resolve) => {
    wake = resolve;
    setTimeout(resolve, milliseconds);
  });
}

export async function follow(onFrame, onLoss) {
  for (;;) {
    isStale = false;
    const frame = await post("frame", { tab: TAB, lens }).catch(onLoss);
    if (frame) onFrame(frame);
    if (!frame) await rest(RETRY_MS);
    else if (document.hidden || (frame.settled && !frame.playing && !isStale)) await rest(IDLE_MS);
    else await Promise.race([new Promise(requestAnimationFrame), rest(IDLE_MS)]);
  }
}
