// Zabbix's record of the messages and commands that actions have run.

export const ALERT_STATUS = { sent: "1", failed: "2" } as const;
/** An `alerttype`. */
export const [MESSAGE_ALERT, COMMAND_ALERT] = ["0", "1"];
