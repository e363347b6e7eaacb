// Pentago-Swap: a stone on any free cell.
readline();
while (true) {
  const free = [...readline()].flatMap((stone, at) => (stone === "." ? [at] : []));
  const cell = free[Math.floor(Math.random() * free.length)];
  print(`${Math.floor(cell / 6)} ${cell % 6} TL BR`);
}
