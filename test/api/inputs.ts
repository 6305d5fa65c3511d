export const small = () => ({
  "api.call": { method: "hostgroup.get", params: { output: ["name"] } },
});

export const large = ({ host }) => ({
  "api.call": { method: "item.get", params: { output: "extend", host } },
});
