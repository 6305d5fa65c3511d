export const small = () => ({
  resolve: { text: "Problem: Replication lag is over 5 minutes\nHost: Orders replica" },
});

export const large = ({ host, name }) => ({
  resolve: { text: `Problem: ${name}\nHost: ${host}` },
});
