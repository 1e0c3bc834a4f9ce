/** The next thing to send to one receiver. */
export interface PendingDelivery {
  /** Names the receiver. Each has one delivery under way at a time, which keeps its order, and waits for no other. */
  receiver: string;
  /** In milliseconds since the epoch. */
  dueAt: number;
  /** Whether the receiver seems to be up, so that a command may wait for it. */
  isReceiverUp: boolean;
  /** Sends, and records how it went. Records nothing once it is cancelled. */
  run(cancel: AbortSignal): Promise<void>;
}
