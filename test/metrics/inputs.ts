import { LARGE } from "../../lab/index.ts";

export const small = ({ to }) => ({
  "metrics.top": { search: "/data: Space" },
  "metrics.latest": { host: "backup1" },
  "metrics.changed": { host: "web1", to },
  "metrics.history": { host: "web1", search: "CPU", last: "2d", to },
});

export const large = ({ host }) => ({
  "metrics.top": { search: LARGE.diskItem.key },
  "metrics.latest": { host },
  "metrics.changed": { host },
  "metrics.history": { host, search: LARGE.diskItem.key, last: "7d" },
});

export const heavy = {
  "metrics top by max, 7 d": ["metrics.top", { search: LARGE.diskItem.key, by: "max", last: "7d" }],
  "metrics top by time-to-full": [
    "metrics.top",
    { search: LARGE.diskItem.key, by: "time-to-full" },
  ],
};
