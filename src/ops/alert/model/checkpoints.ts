import { all, type Truth } from "./truth.ts";

/**
 * What a message must pass between an event and a person, in the server's order. Each has the
 * reason code for a message that stops there.
 */
export const CHECKPOINTS = {
  correlation: "closed_by_correlation",
  action: "action_disabled",
  conditions: "conditions_not_met",
  recipients: "no_recipients",
  monitored: "escalation_cancelled",
  suppression: "suppressed",
  dependency: "dependency_firing",
  symptom: "symptom_paused",
  step: "resolved_before_step",
  acknowledgement: "operation_conditions_not_met",
  user: "user_disabled",
  permission: "no_host_permission",
  tags: "tag_filtered",
  media: "no_media",
  media_enabled: "media_disabled",
  severity: "severity_filtered",
  period_valid: "invalid_media_period",
  period: "outside_media_period",
  media_type: "media_type_disabled",
  template: "no_message_template",
  delivery: "delivery_failed",
} as const;

export type Checkpoint = keyof typeof CHECKPOINTS;
export const CHECKPOINT_ORDER = Object.keys(CHECKPOINTS) as Checkpoint[];

/** Whether each checkpoint lets a message pass. One that does not apply is left out. */
export type Outcomes = Partial<Record<Checkpoint, Truth>>;

export const checkpointsThatSay = (truth: Truth, outcomes: Outcomes): Checkpoint[] =>
  CHECKPOINT_ORDER.filter((checkpoint) => outcomes[checkpoint] === truth);

export const passes = (outcomes: Outcomes): Truth => all(Object.values(outcomes));
