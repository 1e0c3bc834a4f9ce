/** Applied in order; `PRAGMA user_version` counts those that a ledger has had. A released step is never edited. */
export const MIGRATIONS = [
  `
  CREATE TABLE projects (
    key TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    createdAt TEXT NOT NULL
  ) STRICT;

  CREATE TABLE tasks (
    ref INTEGER PRIMARY KEY,
    projectKey TEXT NOT NULL REFERENCES projects,
    phaseId TEXT NOT NULL,
    taskId TEXT NOT NULL,
    title TEXT NOT NULL,
    createdAt TEXT NOT NULL,
    UNIQUE (projectKey, phaseId, taskId)
  ) STRICT;

  CREATE TABLE runs (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    taskRef INTEGER NOT NULL REFERENCES tasks,
    dispatchId TEXT NOT NULL,
    title TEXT NOT NULL,
    taskType TEXT NOT NULL,
    worker TEXT NOT NULL,
    contractPath TEXT NOT NULL,
    contractHash TEXT NOT NULL,
    workspace TEXT NOT NULL,
    timeoutSeconds REAL NOT NULL,
    checkCount INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    inTakeover INTEGER NOT NULL,
    maxAttempts INTEGER NOT NULL,
    cycle INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    attemptCounted INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'QUEUED',
    stage TEXT NOT NULL DEFAULT 'queued',
    runnerPid INTEGER,
    cancelRequested INTEGER NOT NULL DEFAULT 0,
    errorCode TEXT,
    deliverable INTEGER NOT NULL DEFAULT 0,
    sessionId TEXT,
    tokenUsage TEXT,
    sealedIn TEXT,
    createdAt TEXT NOT NULL,
    startedAt TEXT,
    finishedAt TEXT
  ) STRICT;
  CREATE INDEX runsByTask ON runs (taskRef);
  CREATE INDEX runsByContract ON runs (contractPath);
  CREATE INDEX runsByWorkspace ON runs (workspace, sequence);
  CREATE INDEX runsBySession ON runs (sessionId) WHERE sessionId IS NOT NULL;
  CREATE INDEX liveRuns ON runs (sequence) WHERE finishedAt IS NULL;

  CREATE TABLE artifacts (
    runId TEXT NOT NULL REFERENCES runs (id),
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    collected INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (runId, kind)
  ) STRICT;
  CREATE INDEX artifactsByPath ON artifacts (path);

  CREATE TABLE undos (
    id TEXT PRIMARY KEY,
    runId TEXT NOT NULL REFERENCES runs (id),
    afterSequence INTEGER NOT NULL,
    createdAt TEXT NOT NULL
  ) STRICT;

  CREATE TABLE turns (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    holder TEXT NOT NULL UNIQUE,
    tree TEXT NOT NULL,
    shared INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    projectKey TEXT NOT NULL REFERENCES projects,
    taskRef INTEGER REFERENCES tasks,
    payload TEXT NOT NULL,
    createdAt TEXT NOT NULL
  ) STRICT;
  CREATE INDEX eventsByTask ON events (taskRef, type);
  `,
  `
  CREATE TABLE pipelineProjects (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL UNIQUE REFERENCES projects,
    name TEXT NOT NULL,
    root TEXT NOT NULL,
    capacity INTEGER,
    schedulerPid INTEGER
  ) STRICT;

  CREATE TABLE plans (
    id TEXT PRIMARY KEY,
    projectId TEXT NOT NULL REFERENCES pipelineProjects,
    title TEXT NOT NULL,
    origin TEXT NOT NULL,
    state TEXT NOT NULL,
    createdAt TEXT NOT NULL
  ) STRICT;

  CREATE TABLE planBranches (
    planId TEXT NOT NULL REFERENCES plans,
    projectId TEXT NOT NULL REFERENCES pipelineProjects,
    name TEXT NOT NULL,
    base TEXT NOT NULL,
    checked TEXT,
    failed TEXT,
    problem TEXT,
    pullRequest TEXT,
    PRIMARY KEY (planId, projectId)
  ) STRICT;

  CREATE TABLE planTasks (
    id TEXT PRIMARY KEY,
    planId TEXT NOT NULL REFERENCES plans,
    projectId TEXT NOT NULL REFERENCES pipelineProjects,
    taskId TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    version INTEGER NOT NULL,
    dependsOn TEXT NOT NULL,
    spec TEXT NOT NULL,
    progress TEXT NOT NULL,
    createdAt TEXT NOT NULL,
    updatedAt TEXT NOT NULL,
    UNIQUE (planId, taskId)
  ) STRICT;
  CREATE INDEX planTasksByProject ON planTasks (projectId, taskId);

  CREATE TABLE planNotes (
    id INTEGER PRIMARY KEY,
    taskId TEXT NOT NULL REFERENCES planTasks,
    version INTEGER NOT NULL,
    action TEXT NOT NULL,
    by TEXT NOT NULL,
    via TEXT NOT NULL,
    text TEXT,
    createdAt TEXT NOT NULL
  ) STRICT;
  CREATE INDEX planNotesByTask ON planNotes (taskId);

  CREATE TABLE planEvents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    projectId TEXT REFERENCES pipelineProjects,
    payload TEXT NOT NULL,
    createdAt TEXT NOT NULL
  ) STRICT;

  CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    types TEXT NOT NULL,
    projectIds TEXT NOT NULL,
    cursor INTEGER NOT NULL,
    failedTries INTEGER NOT NULL,
    failureCount INTEGER NOT NULL,
    refused INTEGER NOT NULL,
    nextTryAt INTEGER NOT NULL,
    lastError TEXT,
    lastDeliveredAt TEXT,
    createdAt TEXT NOT NULL
  ) STRICT;

  CREATE TABLE chatMessages (
    eventId INTEGER PRIMARY KEY REFERENCES planEvents,
    projectId TEXT NOT NULL REFERENCES pipelineProjects,
    news TEXT NOT NULL UNIQUE,
    failureCount INTEGER NOT NULL DEFAULT 0,
    nextTryAt INTEGER NOT NULL DEFAULT 0,
    sentAt TEXT
  ) STRICT;
  CREATE INDEX unsentChatMessages ON chatMessages (projectId, eventId) WHERE sentAt IS NULL;

  CREATE TABLE outbox (
    chatCursor INTEGER NOT NULL,
    noCourierUntil INTEGER NOT NULL
  ) STRICT;
  INSERT INTO outbox VALUES (0, 0);

  CREATE TABLE ideations (
    planId TEXT PRIMARY KEY REFERENCES plans,
    projectId TEXT NOT NULL REFERENCES pipelineProjects,
    idempotencyKey TEXT,
    draft TEXT NOT NULL,
    UNIQUE (projectId, idempotencyKey)
  ) STRICT;

  CREATE TABLE ideationMessages (
    id INTEGER PRIMARY KEY,
    planId TEXT NOT NULL REFERENCES ideations,
    role TEXT NOT NULL,
    by TEXT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    createdAt TEXT NOT NULL
  ) STRICT;
  CREATE INDEX ideationMessagesByPlan ON ideationMessages (planId);

  CREATE INDEX runsByWorker ON runs (worker);
  `,
  `
  CREATE TABLE folders (
    projectKey TEXT NOT NULL REFERENCES projects,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    firstPath TEXT NOT NULL,
    marks TEXT NOT NULL,
    UNIQUE (projectKey, kind, firstPath)
  ) STRICT;
  `,
];
