"""Every metric, declared once. Labels never hold run ids, document text or secrets."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.002, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)
_SHARES = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1)

# The bus

MESSAGES = Counter(
    "alfred_messages_total",
    "Records finished, by outcome: handled, refused or dead_letter.",
    ["service", "topic", "outcome"],
)
STAGE_SECONDS = Histogram(
    "alfred_stage_seconds",
    "From starting on a record until the broker has its outputs. Shows which stage is slow.",
    ["service", "topic"],
    buckets=_SECONDS,
)
IN_FLIGHT = Gauge(
    "alfred_messages_in_flight",
    "Records being handled. When it stays at the service's limit, add replicas.",
    ["service", "topic"],
)
CONSUMER_LAG = Gauge(
    "alfred_consumer_lag",
    "Records not yet finished on this replica's partitions. When it grows, add replicas.",
    ["service", "topic"],
)
RETRIES = Counter(
    "alfred_retries_total",
    "Tries that will be repeated, by error code. A steady rate is an outage being waited out.",
    ["service", "code"],
)
DEAD_LETTERS = Counter(
    "alfred_dead_letters_total",
    "Records set aside. `alfred dead-letters list` gives each one's cause.",
    ["service", "topic"],
)
SERVING = Gauge("alfred_serving", "1 for each service that the process runs.", ["service"])
READY = Gauge("alfred_ready", "1 while the process consumes and reaches the database.")

# The operator

RUNS = Counter(
    "alfred_runs_total",
    "Times a run ended or stopped to ask. straight_through is true if no person had to act.",
    ["status", "straight_through"],
)
DOCUMENTS = Counter(
    "alfred_documents_total",
    "Documents, once each, by outcome: untouched, or the reason why the run first stopped.",
    ["outcome"],
)
RUN_SECONDS = Histogram(
    "alfred_run_seconds",
    "From a request until its run first ended or stopped to ask.",
    buckets=_SECONDS,
)
WAITING_RUNS = Gauge(
    "alfred_waiting_runs",
    "Runs at needs_approval or needs_input. Every replica reports the whole, so take the max.",
    ["status"],
)
OLDEST_WAITING_SECONDS = Gauge(
    "alfred_oldest_waiting_seconds",
    "How long the longest-waiting run has waited for a person.",
    ["status"],
)
UNKNOWN_OUTCOMES = Gauge(
    "alfred_unknown_outcomes",
    "Runs at outcome_unknown. Someone must look in the API and `alfred settle` each.",
)

# The extractor

EXTRACTED_FIELDS = Counter(
    "alfred_extracted_fields_total",
    "Fields by the stage that read them (none if missing) and their status.",
    ["stage", "status"],
)
EXTRACTION_CONFIDENCE = Histogram(
    "alfred_extraction_confidence",
    "Confidence of each field found. A drop points to a new layout or poor scans.",
    ["stage"],
    buckets=_SHARES,
)

# The executor

API_REPLIES = Counter(
    "alfred_api_replies_total",
    "Requests sent to an API, by HTTP status, or `none` where no reply came.",
    ["api", "status"],
)
API_SECONDS = Histogram(
    "alfred_api_seconds", "How long an API took to answer.", ["api"], buckets=_SECONDS
)

# The model

MODEL_CALLS = Counter(
    "alfred_model_calls_total",
    "Calls to the model, by outcome: ok or an error code.",
    ["model", "purpose", "outcome"],
)
MODEL_SECONDS = Histogram(
    "alfred_model_seconds", "How long the model took to answer.", ["model"], buckets=_SECONDS
)
MODEL_TOKENS = Counter(
    "alfred_model_tokens_total",
    "Tokens, by direction: input or output.",
    ["model", "purpose", "direction"],
)
MODEL_COST = Counter(
    "alfred_model_cost_usd_total",
    "Cost at list prices, for models whose price is known.",
    ["model", "purpose"],
)

# The intake

INTAKE_ITEMS = Counter("alfred_intake_items_total", "New mails and files.", ["source"])
INTAKE_UP = Gauge(
    "alfred_intake_source_up",
    "0 if the last look at a mailbox or folder failed. The log's source_failed says why.",
    ["source"],
)
INTAKE_PENDING = Gauge(
    "alfred_intake_pending",
    "Mails and files that have no run yet. If it stays up, check the operator and dead letters.",
)

# The gateway

HTTP_REQUESTS = Counter(
    "alfred_http_requests_total",
    "Requests to the gateway, by route template and status.",
    ["route", "status"],
)
HTTP_SECONDS = Histogram(
    "alfred_http_seconds", "Time until the gateway began its answer.", ["route"], buckets=_SECONDS
)
