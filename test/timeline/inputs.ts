import { LARGE } from "../../lab/index.ts";

export const small = ({ to }) => ({
  timeline: { host: "web10", last: "6h", to },
});

export const large = () => ({
  timeline: { group: LARGE.group, last: "24h" },
});
