export const small = ({ to }) => ({
  report: { kind: "availability", group: "Web servers", last: "1d", to },
});

export const large = () => ({
  report: { kind: "availability", last: "7d" },
});

export const heavy = {
  "report health": ["report", { kind: "health" }],
  "report noise, 7 d": ["report", { kind: "noise", last: "7d" }],
};
