#!/usr/bin/env node
// A bot in JavaScript: it sheds points, and leaves numbers that its hand can follow.
//
//   chickensim check examples/follower.js

const lines = require("readline").createInterface({ input: process.stdin });

lines.on("line", (line) => {
  const view = JSON.parse(line);
  const worth = view.moves.map((move, index) => {
    const leaves = move.split("-")[1];
    const followers = view.hand.filter((tile) => tile.split("-").includes(leaves));
    return view.points[index] + 2 * followers.length;
  });
  console.log(view.moves[worth.indexOf(Math.max(...worth))]);
});
