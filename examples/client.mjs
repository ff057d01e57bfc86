// Drives `tickwork serve` from Node, as a game engine would: one JSON object a line, each way.
//
//     node examples/client.mjs                      # with tickwork on the PATH
//     node examples/client.mjs python -m tickwork   # or say how to start it

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

class Tickwork {
  #waiting = new Map();
  #nextId = 1;
  #server;

  constructor([program, ...options], world) {
    this.#server = spawn(program, [...options, "serve", world], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const giveUp = (error) => this.#waiting.forEach(({ reject }) => reject(error));
    this.#server.on("error", giveUp);
    this.#server.on("close", (status) => giveUp(new Error(`tickwork ended with status ${status}`)));
    createInterface({ input: this.#server.stdout }).on("line", (line) => {
      const { id, result, error } = JSON.parse(line);
      const { resolve, reject } = this.#waiting.get(id);
      this.#waiting.delete(id);
      error === undefined ? resolve(result) : reject(new Error(error));
    });
  }

  request(op, fields = {}) {
    const id = this.#nextId++;
    this.#server.stdin.write(JSON.stringify({ id, op, ...fields }) + "\n");
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  close() {
    this.#server.stdin.end();
  }
}

async function watchAda(world, ticks) {
  const { events } = await world.request("step", { ticks, events: ["ada"] });
  for (const { tick, event, term } of events) {
    if (["done", "failed", "surprise"].includes(event)) console.log(`  ${tick} ${event} ${term}`);
  }
}

const command = process.argv.length > 2 ? process.argv.slice(2) : ["tickwork"];
const world = new Tickwork(command, "empty-cave");

console.log("Left to herself:");
await watchAda(world, 6);
const { text } = await world.request("why", { agent: "ada", term: "(at fish cave)", tick: 2 });
console.log(text);

console.log("Again from tick 1, under orders:");
await world.request("rewind", { tick: 1 });
await world.request("command", { text: "(do ada (go river) (catch river) (eat))" });
await watchAda(world, 2);
const { doing } = await world.request("agent", { agent: "ada" });
console.log(`  animate ${doing.step} from tick ${doing.first} to ${doing.last}`);
await watchAda(world, 3);

// A bad request gets an error, and the server goes on.
await world.request("command", { text: "(do ada (fly))" }).catch((e) => console.log(e.message));
console.log("digest", await world.request("digest"));
world.close();
