// Reads an export with the npm package of its format, and prints what that finds as JSON.
//
//   node read.cjs pprof|speedscope FILE
const { readFileSync } = require("node:fs");
const { gunzipSync } = require("node:zlib");

const readers = {
  pprof(bytes) {
    const { Profile } = require("pprof-format");
    const profile = Profile.decode(gunzipSync(bytes));
    const text = (id) => profile.stringTable.strings[Number(id)];
    const functions = new Map(profile.function.map((row) => [Number(row.id), row]));
    const frames = new Map(
      profile.location.map(({ id, line: [{ functionId, line }] }) => {
        const { name, filename } = functions.get(Number(functionId));
        return [Number(id), [text(name), text(filename), Number(line)]];
      }),
    );
    return {
      types: profile.sampleType.map(({ type, unit }) => `${text(type)}/${text(unit)}`),
      period: Number(profile.period),
      duration: Number(profile.durationNanos),
      samples: profile.sample.map(({ locationId, value, label }) => ({
        leaf: frames.get(Number(locationId[0])),
        depth: locationId.length,
        values: value.map(Number),
        labels: Object.fromEntries(label.map(({ key, str, num }) => [text(key), text(str) || Number(num)])),
      })),
    };
  },

  speedscope(bytes) {
    const Ajv = require("ajv");
    const valid = new Ajv().compile(require("speedscope/dist/release/file-format-schema.json"));
    const file = JSON.parse(bytes.toString());
    if (!valid(file)) throw new Error(JSON.stringify(valid.errors));

    const rows = file.shared.frames.map(({ name }) => [name, 0, 0]);
    for (const { samples, weights } of file.profiles) {
      if (samples.length !== weights.length) throw new Error("samples and weights differ in number");
      samples.forEach((stack, index) => {
        rows[stack.at(-1)][1] += weights[index];
        for (const frame of new Set(stack)) rows[frame][2] += weights[index];
      });
    }
    return rows;
  },
};

const [format, path] = process.argv.slice(2);
console.log(JSON.stringify(readers[format](readFileSync(path))));
