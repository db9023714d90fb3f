# Interface text. {names} are filled in by the code. The English of options, stages, tuners, model families and jobs'
# own phases is in their declarations, in core/config. After changing a translation, run python -m tests.translations.

groups:
  main: Model, data and method
  stage: Labels, preferences and rewards
  vision: Images
  data: Datasets, validation and length
  reading: Reading the data
  prompting: Prompts and loss
  lora: Method settings
  experts: Mixture of experts
  optimizer: Optimization
  progress: Validation and checkpoints
  rules: Stop rules and crashes
  sweep: Sweep
  trackers: Trackers
  model: Model source
  hardware: Speed, memory and precision
  devices: Multi-GPU and clusters
  output: Name and output
  rows: Rows
  files: Files
  sampling: Sampling
  hub: Push to the Hub
  endpoint: Requests to an endpoint

expects:
  int: a whole number
  float: a number
  bool: true or false
  str: text
  Path: a path
  list: a list
  dict: a mapping
  gt: above {bound}
  ge: from {bound}
  lt: below {bound}
  le: up to {bound}
  and: " and "
  or: " or "

states:
  queued: Queued
  running: Running
  stopping: Stopping
  finished: Finished
  aborted: Aborted
  failed: Failed
  interrupted: Interrupted
  pruned: Stopped early
  deleted: Deleted
  unreadable: Unreadable

phases:
  starting: Starting
  waiting: Waiting for its devices
  endpoint_pause: Waiting, as the endpoint is busy
  downloading: Downloading the model
  tokenizing: Tokenizing the data
  uploading: Uploading to SageMaker
  on_sagemaker: On SageMaker; the curves come when it ends
  fetching: Fetching the run from SageMaker
  loading: Loading the model
  checking: Checking the fast path
  compiling: Compiling
  capturing: Capturing CUDA graphs
  trying: Trying the largest micro-batch
  training: Training
  validating: Validating
  saving: Saving
  merging: Merging the adapter

status:
  counted: "{phase} {share:.0%}"
  stopping: "{phase}, then stopping"
  step: step {step:,} of {total:,}
  left: "{time} left"
  behind_run: Waiting for {run} to finish
  placed: "{activity}, as number {place} in the queue"
  in_queue: Waiting for its devices, as number {place} in the queue
  behind: Waiting for {jobs} to end, as number {place} in the queue
  for_account: Waiting for the account of {name} to start it, as number {place} in the queue
  job_of: "{name} ({kind})"
  in_slurm: Waiting in Slurm's queue, as job {job}
  of_rank: "Rank {rank}: {cause}"

chart:
  step: Step
  loss: Training
  smoothed: Smoothed
  eval_loss: Validation
  eval_exact_match: Exact match
  eval_json_valid: Valid JSON
  eval_rouge_l: ROUGE-L
  eval_bleu: BLEU
  eval_ended: Ended with EOS
  learning_rate: Learning rate
  grad_norm: Gradient norm
  log_scale: Log scale
  reset_zoom: Reset zoom
  hint: Drag to zoom, click for a step's rows
  overlay_hint: "Dots: validation. Thin lines: training."
  from: from {value}
  at: at step {value}
  empty: The curve starts with the first step.
  views:
    reward: Reward
    loss: Loss
    margin: Margin
    accuracy: Accuracy
    completion_length: Completion length
    learning_rate: Learning rate
    grad_norm: Gradient norm
    scores: Scores

auto:
  cpu: On a CPU, float32 is the default.
  cpu_bf16_faster: Timed on this CPU, bfloat16 was faster than float32, and gave the same loss and gradient within rounding.
  cpu_bf16_no_faster: Timed on this CPU, bfloat16 was not clearly faster than float32.
  cpu_bf16_differs: In bfloat16 this model did not give float32's loss and gradient.
  has_bf16: The GPU computes in bfloat16.
  no_bf16: The GPU has no bfloat16.
  overflows: The model overflows in float16.
  full_weights: Small updates would be lost to rounding in 16-bit weights.
  small_encoder: A small encoder learns best with all its weights.
  batch_by_rows: Many rows take larger batches, which are faster.
  by_rows: The fewer the rows, the more passes they need.
  facts_repeated: A model recalls a fact only once it has seen it many times.
  facts_kept: The validation rows ask about few of the facts, or none, so an earlier step may know fewer.
  label_form: Read from how the training answers are written.
  by_stage: The usual value for this stage.
  balance: Makes the bad answers together weigh as much as the good ones.
  by_size: Suits this method at {millions:,.0f}M parameters.
  mixing: Datasets with weights are repeated to meet them; others are concatenated.
  twice_rank: Scales the adapter's output by 2.
  curve_start: The first step is validated unless eval_steps is set.
  time_limit: Under a time limit, the time goes to training.
  eval_cost: Keeps validation near a tenth of the run's time.
  by_steps: Suits a run of {steps:,} {steps:step|steps}.
  best_kept: The best checkpoint is kept unless save_steps is set, and always if the run stops early or ends with it.
  best_not_kept: The last step is the result, since keep_best_checkpoint is off.
  checkpoint_size: Adapters are small; whole models are not.
  by_memory: The run should peak at {peak:.1f} of {free:.1f} GiB free; the longest example has {longest:,} tokens.
  compiled_no_faster: Compiling is known to pay only on a CUDA GPU.
  no_graphs_here: CUDA graphs need a GPU with FlashAttention, from Ampere on.
  by_duration: Uncompiled, the run should take very roughly {minutes:,.0f} minutes.
  cutoff: 2048, or the model's context length if that is lower.
  fits_data: Fitted to the data, from 2048 up to what the model's context and this machine's memory allow.
  block: cutoff_len if that was set; else 2048 with packing and 4096 without, within the cutoff.
  shared_system: All training conversations have this system prompt.
  has_reasoning: Some training answers have reasoning.
  no_reasoning: No training answer has reasoning.
  parallel_calls: Some answers call several tools at once, and the chat template takes only one call.
  context_suffices: The data fits the model's own context length, which is therefore not extended.
  validation: 5% of the examples, from 8 to 200; none from fewer than 40, or beside eval_dataset.

log:
  endpoint_pause: "Waiting {seconds} s, as the endpoint is busy. {reason}"
  warning: "Warning: {problem}"
  failure: "Failed: {problem}"
  data: "{examples:,} {examples:example|examples} from {rows:,} {rows:row|rows}, {validation:,} for validation. {trained_tokens:,} of {tokens:,} tokens are trained."
  resuming: Resuming from the checkpoint of step {step:,}.
  plan: Training for {steps:,} {steps:step|steps} on {device} in {dtype}, at a learning rate of {rate:g}.
  experts_frozen: LoRA leaves this model's routed experts frozen. lora_experts would adapt them too, with far more memory.
  experts_adapted: LoRA adapts this model's routed experts too.
  dequantizing: The checkpoint is quantized with {method}, and is dequantized as it loads.
  execution: "The {path} path, in micro-batches of up to {pass_tokens:,} tokens; layers with gradient checkpointing: {checkpointed_layers}."
  graphs_released: Out of memory (OOM). Trying again without CUDA graphs.
  retrying: "Out of memory (OOM). Trying again in micro-batches of up to {pass_tokens:,} tokens; layers with gradient checkpointing: {checkpointed_layers}."
  step: "Step {step:,} of {total:,}: loss {loss:.4f}"
  labelled_data: "{examples:,} {examples:example|examples} from {rows:,} {rows:row|rows}, {validation:,} for validation, with {labels:,} labels."
  validated: "Step {step:,}: validation loss {eval_loss:.4f}"
  rewards: "Reward functions: {names}."
  rewarded: "Step {step:,}: validation reward {eval_reward:.4f}"
  step_reward: "Step {step:,} of {total:,}: reward {reward:.4f}"
  saved: Saved the checkpoint of step {step:,}.
  aborted: Stopped on request after step {step:,}.
  stopped_by: "Finished at step {step:,}, by the rule {rule}."
  rule_fired: "Step {step:,}: the rule {rule} fired ({actions})."
  finished: Finished.
  result: "{reason}"
  sagemaker_job: Following the SageMaker job {job}.
  phase: "{phase}."

# Words that fill a slot of a problem.
values:
  empty: "empty"
  no_response: "no answer"
  tokenizer_type: "a {type} tokenizer"
  pre_tokenizer: "this tokenizer's way of splitting words"
  with_rope: "{model} with {rope} RoPE"
  with_setting: "{model} with this {key}"
  teacher_not_fast: "its teacher fails the self-check: {reason}"
  own_logit_scale: it scales its logits in a way of its own
  not_finite_on_fast_path: its loss or gradient was not finite
  needs_cuda: they need a CUDA GPU
  not_with: they do not work with {name}
  waits_for_gpu: the model waits for the GPU within a pass
  weights_moved: the weights have moved in memory since the capture
  replay_differs: a replay differed from the eager step by {loss} in the loss and {gradient} in the gradient
  attends_by_sequence: on this GPU, or in this precision, its attention goes one example at a time

reasons:
  row: "{file}, row {rows}"
  rows: "{file}, rows {rows}"
  counted_one: "{where}: {reason} (1 row)"
  counted: "{where}: {reason} ({count} rows)"
  or_alike: "{reason}, or the like"
  too_many_cells: more cells than the header has; a cell with the separator in it needs quotes
  failed_formula: a cell shows the error {error}
  bad_json: the line is not valid JSON ({reason})
  expected_comma: a comma or a closing bracket is missing
  too_deep: it is nested too deeply
  too_large: a cell is over the size limit
  not_object: it is not a JSON object
  page_scanned: the page is a scan or a picture, with no text to read
  page_garbled: the page's fonts do not say which characters they show
  page_damaged: the page is damaged
  document_scanned: the file is a scan, with no text to read
  document_garbled: the file's fonts do not say which characters they show
  document_locked: the file is protected by a password
  document_old_word: the file is in Word's old format, .doc
  document_empty: the file has no text
  document_too_large: the file is over the size limit
  document_damaged: the file is damaged, or is not what its extension says
  no_answer: the answer is empty
  no_prompt: the prompt is empty
  blank_row: the row is blank, or is not a row of data
  characters_destroyed: "this model's tokenizer cannot represent these characters: {characters}"
  late_column: it has the column {column}, which the first {rows} rows of the stream lack
  no_marker: the response marker is not in the text
  late_system: a system message stands after the first turn
  not_messages: the conversation is not a list of messages
  bad_history: the history is not a list of question and answer pairs
  unknown_speaker: the role "{speaker}" is not system, user, assistant or tool
  bad_tools: the tools are not a list of JSON objects with a name each
  bad_call: a tool call is not a JSON object with a name and arguments
  result_without_call: a tool's result follows the user, with no call before it
  bad_weight: a message's weight is not a number from 0
  weights_differ: two answers in a row have different weights
  wrong_type: the column {column} is not of the type {type} that column_types gives it
  marked_bad: the answer is marked as bad
  bad_verdict: the label is neither true nor false
  bad_ids: input_ids is not a list of whole numbers
  bad_labels: labels or attention_mask does not match input_ids, token for token
  foreign_ids: it has token ids outside this model's vocabulary of {size}
  not_text: a list, an object or binary data stands where text belongs
  unknown_part: it has a content part of the type "{type}", which cannot be trained on
  misplaced_part: a message of the role {role} has a {type} part
  part_not_text: a part of the kind "{type}" stands where only text belongs
  no_preference: it does not have one preferred and one other answer
  no_branch: its current_node does not lead to a branch of its messages
  not_annotated: the task has no annotation, or was skipped
  annotations_differ: the task's annotations disagree, with no majority and no ground truth
  unknown_annotation: it has an annotation of the type "{type}", which is not text
  shortened: the Hub's viewer cut a cell short; name the dataset itself instead
  not_only_text: it has video, audio or an attached file
  model_sees_nothing: it has an image, and this model takes only text
  image_online: it has an image, which GRPO, RLOO and distillation do not take here
  image_missing: the image {image} is not there
  bad_image: the image {image} cannot be read as PNG, JPEG, WebP, GIF, BMP or TIFF
  image_too_large: the image {image} has more than {pixels} pixels, or more than {side} on a side; scale it down
  image_shape: the model's processor refuses the image {image}, of {width} × {height} pixels; crop or pad it nearer to a square
  image_address: an image is a web address, and none is fetched; download it first
  image_outside: an image's file lies outside the data's folder and dataset_dir
  image_count: its text marks {marks} {marks:image|images}, and it has {images}
  image_in_answer: an image stands in an answer
  prompts_differ: the chosen and the rejected answer do not follow the same prompt
  same_answers: the chosen and the rejected answer are the same
  no_number: the answer has no number for the final_number reward
  half_character: the text holds half of a character, such as a cut emoji
  template_refuses: the chat template refuses it ({reason})
  template_inconsistent: the chat template begins this answer otherwise than its generation prompt does; set chat_template to another
  template_drops_message: the chat template leaves out some of its text; set chat_template to another
  template_mixes_turns: the chat template writes a question or a tool's result after its generation prompt; set chat_template to another
  template_forbids_reasoning: it has reasoning, for which the chat template's prompt leaves no room; set enable_thinking to false
  nothing_trained: none of its tokens is trained
  too_long: it is longer than cutoff_len ({cutoff})
  over_cutoff: it needs a cutoff_len of {length}, not {cutoff}
  beyond_cutoff: the answer starts beyond cutoff_len ({cutoff})

file_choices:
  sheet: Sheet {sheet}
  hidden_sheet: Sheet {sheet} (hidden)
  header_row: Row {row} has the column names
  no_header: "There is no header: name the columns A, B, …"
  read_hidden_rows: Read the hidden rows too
  encoding: Read as {encoding}

cli:
  description: Fine-tune language models from the browser or the terminal. Without a command, opens the dashboard.
  commands:
    ui: Serve the dashboard.
    sweep: Train many runs from one config, and rank them; or show a sweep by its name.
    auto: Find the best model for your data within a time limit, and test it against the baselines.
    check: Check a config and its data, without loading any weights.
    runs: List the runs.
    queue: Start whatever waits and can start, and list the rest in order.
    abort: Make a run or a sweep save and stop, or take it out of the queue. A second abort kills it.
    save: Make a run save a checkpoint and go on.
    advice: Say whether a run diverges, overfits or has not converged, and what to do about it.
    resume: Go on with a run from its newest whole checkpoint, or with a sweep or a prediction.
    chat: Talk to a run's model, or to any other.
    serve: Serve a run's model, or any other, through OpenAI's chat API.
    rename: Give a run another name.
    note: Write a run's notes.
    prune: Remove a run's checkpoints, but for the best and the one that Resume needs.
    delete: Delete a run with all its files, or a sweep with all its trials but the winner.
    pack: Write a run, with all that it needs, to one zip file for another machine.
    open: Add a pack to the workspace; or list a run's folder, or an output folder of LLaMA-Factory's, where it lies.
    relocate: Tell the runs where a file or a model that they name is now.
    user: Add or remove a user of a shared dashboard, or make them a token for the API.
    job: Train as the environment says, by fms-hf-tuning's protocol for containers.
  cure_offered: "{argument}: {label}"
  cured: "Done: {label}."
  cured_data: "Your file is as it was. To train on the new version, add {override}"
  nothing_cured: "There was nothing to cure. The data is {override}"
  arguments:
    cure: Mend a finding in a new version of the data, and check that. It may be given several times.
    take: do what the advice says
    first: move this run to the front
    workspace: "where runs are kept (default: $TUNEBOARD_HOME, else your user data folder)"
    host: "the address to listen on (default: {default})"
    port: "the port (default: {default})"
    allow: let the page use this folder, besides the workspace; may be repeated
    no-remote-code: forbid trust_remote_code, and other programs, in runs from the page (the default with --users)
    allow-remote-code: with --users, let every user run code as this account
    root-path: the path under which a proxy serves the dashboard, such as /user/ana/proxy/7860
    endpoint: an OpenAI-compatible base URL that the page may send data to, for a teacher or a judge; it may be given several times
    trusted-host: a name under which a proxy serves the dashboard; it may be given several times, and may hold a *
    framed: let a notebook show the dashboard in a frame; whoever knows the printed link gets in
    max-uploads-total: "what all uploads together may take, in MiB (default: {default})"
    open: open the page in a browser
    config: a YAML file of options
    data: a data file, a folder or a Hub id; or a YAML file of options
    overrides: options, as docs/options.md lists them; --key value works too
    max-upload: "the largest file that can be uploaded, in MiB (default: {default})"
    tls-cert: serve HTTPS with this certificate
    tls-key: the certificate's key
    no-tls: serve plain HTTP beyond loopback, on a network that is encrypted already
    users: "the file of users who may log in (default: $TUNEBOARD_USERS)"
    action: add sets a password, and token prints a new token
    user: the user's name
    folder: a pack, a run's folder, or LLaMA-Factory's output or one of its checkpoints
    "yes": do not ask
    to: the zip file to write
    with-data: include the data of a finished run too, to train on it again
    without-base: leave out a local base model, which the other machine has
    trust-remote-code: keep the pack's Python code, which then runs with your permissions
    old: the path that the runs name, or a folder above it
    new: where that is now
    base: the base model, if the folder names it wrongly or not at all
    name: the new name
    notes: the notes, in place of the earlier ones
    search: list only the runs that have each of these words
    run: a run's name, or the path of its folder
    detach: start, and return without waiting
    json: print JSON
    wait: return once the run has stopped
    api-key: "the key that clients must give (default: $TUNEBOARD_API_KEY; without one, only this account gets in)"
    checkpoint: take this step's checkpoint instead of the final result
  unrecognised: "unrecognized arguments: {words}"
  needs_argument: "{name} is required"
  needs_config: a config file, or options, are required
  needs_users: a name and --users FILE are required
  password: "Password: "
  password_again: "Once more: "
  user_added: "{name} can log in."
  pruned: "Checkpoints removed: {count}, of {size}."
  opened: "{path} is listed as the run {name}."
  packing: Packing
  unpacking: Unpacking
  packed: "Wrote {path} ({size}). On the other machine: tuneboard open {file}"
  relocated: "Told where it is now: {names}."
  confirm: "{question} [y/N] "
  deleted: Deleted {name}.
  not_deleted: Nothing was deleted.
  auditing: The run has to wait, so its data is checked now.
  sweep: "Sweep {name}: {count} {count:trial|trials}, ranked by {measure}."
  trial: "Trial {number} of {count} {params}: {state} {score}"
  stopping_sweep: The sweep's trials will save and stop.
  sweep_stopped: "The sweep was aborted. To go on: tuneboard resume {name}"
  winner: "The winner is in {path}. Next: tuneboard evaluate {path}"
  best_left: "The best trial that is left is in {path}. Next: tuneboard evaluate {path}"
  error: Error
  warning: Warning
  machine_ended: "The run has ended: {state}."
  saving: The run will save at the end of its step.
  no_queue: Nothing is waiting.
  evaluation_aborted: The evaluation was aborted.
  confusion: "{count} × {reference!r} answered as {answer!r}"
  predictions: Every row's answers are in {path}
  chatting: Talking to {name}. /clear forgets the conversation, /image PATH adds a picture, Ctrl-C stops an answer, and Ctrl-D ends.
  answering: Serving the model {model!r} at {url} (Ctrl-C ends it)
  loss: loss {loss:.4f}
  throughput: "{throughput:,.0f} tokens/s"
  stopping: The run will finish its step, save and stop. Abort again to kill it.
  stopping_here: Finishing this step and saving. Press Ctrl-C again to kill the run.
  killing: Killing the run. Steps since its last checkpoint are lost.
  waiting: Waiting for the run to stop.
  state: The run's state is {state}.
  job_state: The job's state is {state}.
  finished: "Finished {steps:,} {steps:step|steps} with a loss of {loss:.4f}. Next: tuneboard evaluate {path}"
  advice: Advice
  no_advice: Its curves show no sign of diverging, overfitting or stopping too soon.
  uses_checkpoint: "The run's model is now the checkpoint of step {step:,}. Next: tuneboard evaluate {path}"
  finished_reward: "Finished {steps:,} {steps:step|steps} with a reward of {reward:.4f}. Next: tuneboard evaluate {path}"
  validation: The validation {measure} went from {first:.4f} to {last:.4f}.
  measures:
    eval_loss: loss
    eval_answer_accuracy: accuracy
    eval_accuracy: accuracy
    eval_macro_f1: macro-F1
    eval_micro_f1: micro-F1
    eval_margin: margin
    eval_reward: reward
  reward: reward {reward:.4f}
  aborted: "The run was aborted. To go on: tuneboard resume {path}"
  exported: Exported to {path}.
  probabilities_verified: They differ by at most {difference:.2g} ({allowed:.2g} is allowed), and {same_labels:.0%} of the texts get the same labels.
  verified: Reloaded from disk, its logits differ from the trained model's by at most {difference:.2g} ({allowed:.2g} is allowed).
  pushed: Pushed to {url}
  export_aborted: The export was aborted. Nothing was written to {path}.
  see_log: "  The log is {path}"
  checked: "{examples:,} {examples:example|examples} from {rows:,} {rows:row|rows}. {trained_tokens:,} of {tokens:,} tokens are trained."
  checked_labels: "{examples:,} {examples:example|examples} from {rows:,} {rows:row|rows}, each with one of {count:,} labels. Rows for training and validation:"
  checked_multi_label: "{examples:,} {examples:example|examples} from {rows:,} {rows:row|rows}, each with any of {count:,} labels. Rows for training and validation:"
  label_line: "{training:>8,} {validation:>6,}  {label}"
  more_labels: "                 … and {count:,} more"
  file: "{file}: {shape} ({columns})"
  unused: "  Columns not used: {columns}"
  prompt_layout: "  Prompt the model in this layout:"
  answer_layout: "  It learns to answer in this layout:"
  layout_line: "    {line}"
  lengths: "Tokens per example: {shortest:,} to {longest:,}, {median:,} at the median; {over_cutoff:,} over cutoff_len {cutoff:,}."
  waits: "{name}: {activity}"
  no_runs: There are no runs in {workspace}.
  serving: Tuneboard is at {url} (Ctrl-C closes it; runs go on)
  link_if_refused: "If that address refuses you, open this link, and keep it to yourself: {url}"
  link_in_file: "Other accounts can read this output, so the link that lets you in is in {path}"
  link_through_proxy: "From outside, it should be at {url}"
  token_in_file: "Keep the link to yourself. For scripts, the token is in {path}"
  key_if_refused: "Only this account's programs get in. One that is refused can give the key in {path}"

app:
  title: Tuneboard
  tabs:
    train: Train
    data: Data
    runs: Runs
    evaluate: Evaluate
    predict: Predict
    chat: Chat
    export: Export
  cpu: CPU · {cores} {cores:core|cores} · {memory:.0f} GiB
  gpu: "{gpu} · {memory:.0f} GiB"
  offline: The dashboard is not answering. Runs go on without it, and this page will catch up.
  login_ended: Your login has ended. Runs go on, and this browser keeps what you typed.
  failed: The dashboard failed on a request, and its terminal says why.
  not_done: Your last action did not get through.
  language: Language

login:
  name: Name
  password: Password
  enter: Log in
  leave: Log out {name}
  wrong: The name or the password is wrong.
  wait: Too many tries. Wait {seconds} {seconds:second|seconds}.

train:
  drop: Drop a CSV, Excel, JSON, PDF or other file
  example: Try the example
  data_placeholder: Type a path, or drop a file below
  start: Start
  start_sweep: Start {count} {count:trial|trials}
  start_note: The run goes on if you close this page.
  plan:
    under_a_minute: Under a minute
    about: About {time}
    between: "{low} to {time}"
    minutes: "{count} min"
    hours: "{count} h"
    days: "{count} {count:day|days}"
    bases:
      same_model: From the speed of this model's earlier runs on this machine.
      other_models: From the speed of other models on this machine. A download comes on top.
      hardware: A rough figure from this machine's hardware. A download comes on top. After a first run, it is measured.
    steps: "{count:,} {count:step|steps}"
    about_steps: about {count:,} {count:step|steps}
    each_trial: for each trial
    rate: Learning rate {rate:g}
    memory: "{peak:.1f} of {available:.0f} GiB"
  auto:
    start: Find the best
    help: Tries suitable models and settings within the time limit, and ranks them beside simple baselines. It keeps the options that you have set.
    limit: Time limit for finding the best model
    within: in {time}
  task:
    kinds:
      labels: "{labels:,} labels, {rows} rows."
      multi_label: "{labels:,} labels, several a row, {rows} rows."
      json: JSON answers, {rows} {rows:row|rows}.
      tool_calls: Tool calls, {rows} {rows:row|rows}.
      free_text: Free-text answers, {rows} {rows:row|rows}.
      preferences: Chosen and rejected answers, {rows} {rows:row|rows}.
      good_bad: Good and bad answers, {rows} {rows:row|rows}.
      plain_text: Plain text, {rows} {rows:row|rows}.
    multilingual: The text needs a multilingual model.
    fitted: The model and the stage are chosen to fit.
    offers:
      classifier: A classifier learns labels faster, and usually better.
      stage: Another stage fits this data.
      model: Another model fits this data.
    use: Use {choice}
    use_classifier: Classify with {choice}
  at_hand:
    title: Common options
    quantization_bit: QLoRA
    "off": "Off"
    bits: "{count}-bit"
  more: More options
  find: Find an option
  not_found: No option matches those words.
  search:
    at_top: "“{label}” is at the top of the form."
    applies_when: "“{label}” applies when {conditions}."
    has_value: "“{label}” is {values}"
    lacks_value: "“{label}” is not {value}"
    is_empty: "“{label}” is empty"
    is_on: "“{label}” is on"
    is_off: "“{label}” is off"
    has_experts: the model is a mixture of experts
    takes_images: the model takes images
  none: none
  verdict:
    title: What the model will learn from
    empty: Drop a file of prompts and answers, or try the example. Its first row appears here.
    unread: The first row appears here once the data can be read.
    rows: "{rows:,} rows"
    one_row: 1 row
    many_rows: "{rows:,} rows or more"
    more_files: and {count} more
    one_more_turn: 1 more message
    more_turns: "{count} more messages"
    roles:
      system: System
      user: Prompt
      assistant: Answer
      chosen: Chosen
      rejected: Rejected
      good: Good
      bad: Bad
      reference: Reference
      tool: Tool
      text: Text
      label: Label
    more_labels: and {count:,} more {count:label|labels}, with {fewest:,} to {most:,} rows each
    more_even_labels: and {count:,} more {count:label|labels}, with {most:,} {most:row|rows} each
    remote: A dataset on the Hub is read when it is checked or trained on.
    tokens: "{count:,} token {count:id|ids}"
    audit: Check all rows on the Data tab
  memory:
    ram: Memory
    gpu: GPU memory (VRAM)
    needs: about {peak:.1f} of {available:.1f} GiB
    basis: Estimated for examples of up to about {longest:,} tokens.
    checkpointed: Estimated for examples of up to about {longest:,} tokens, with gradient checkpointing in {count} of {layers} layers.
    too_much: This is unlikely to fit.
    remedies: "Any of these would:"
    smaller: Choose a smaller model.
  yaml: config.yaml
  yaml_note: Edit it here, or run it with tuneboard train.
  load: Load YAML
  save: Save YAML
  suggested: Suggested models
  models:
    placeholder: Search for a model, or type a path
    downloaded: Downloaded
    encoder: Encoder
    multilingual_encoder: Multilingual encoder
    encoder_basis: An encoder learns labels faster than a chat model. For text that is not English, take a multilingual one.
    gated: Gated
    private: Private
    size_unknown: Size unknown
    basis: Sizes are in parameters. The fit is estimated for LoRA on this machine.
    none: No model that can be trained here matches.
    fit:
      fits: Fits
      slow: Fits, slow on a CPU
      qlora: Fits only with QLoRA
      too_large: Too large
    hub:
      pending: Searching the Hugging Face Hub…
      local: This may be a path, a run or a secret, so the Hub is not searched for it.
      offline: HF_HUB_OFFLINE is set, so only a downloaded model can be trained.
      rate_limited: The Hub has had too many searches. Try again in a few minutes, or type the whole id.
      unreachable: The Hub could not be searched. You can still type a whole id.
  replaced: The config was replaced.
  step_back: Bring back the previous one
  messages:
    offline: The dashboard is not answering, so nothing can be started. This tab keeps your config until it is back.
    login_ended: Your login has ended, so nothing can be started. This tab keeps your config for you.
    failed: The dashboard failed on this request, and its terminal says why. This tab keeps your config.
    waiting: The dashboard has not answered yet. The run opens as soon as it does.
    one_file: Drop one file at a time. Several files, or a folder, can go in one zip file.
    not_uploaded: The file was not uploaded. Drop it again once the dashboard answers.
    not_a_config: That file is too large to be a config.

cures:
  titles:
    control_codes: Control codes
    label_spellings: Spellings of labels
    too_long: Over-long rows
    dropped: Dropped rows
    blank_labels: Rows without a label
    overlap: Overlap with the test data
    near_overlap: Near-duplicates of the test data
    conflicts: Conflicting answers
    ties: Tied answers
    duplicates: Copies
    near_duplicates: Near-duplicates
  one:
    duplicates: Leave out 1 copy
    near_duplicates: Leave out 1 near-duplicate
    conflicts: Leave out 1 outvoted row
    ties: Leave out 1 tied row
    overlap: Leave 1 row out of training
    near_overlap: Leave 1 row out of training
    dropped: Leave out 1 dropped row
    too_long: Leave out 1 long row
    blank_labels: Leave out 1 unlabelled row
    label_spellings: Respell the label of 1 row
    control_codes: Strip the codes from 1 row
  several:
    duplicates: Leave out {count} copies
    near_duplicates: Leave out {count} near-duplicates
    conflicts: Leave out {count} outvoted rows
    ties: Leave out all {count} tied rows
    overlap: Leave {count} rows out of training
    near_overlap: Leave {count} rows out of training
    dropped: Leave out {count} dropped rows
    too_long: Leave out {count} long rows
    blank_labels: Leave out {count} unlabelled rows
    label_spellings: Respell the labels of {count} rows
    control_codes: Strip the codes from {count} rows
  set_option: Set {option} to {value}
  notes:
    duplicates: One of each would stay. Keep them all if they are meant to count more.
    near_duplicates: They differ in case, punctuation, a typo or a few words of a long text. One of each would stay.
    conflicts: Where most rows agree, their answer can stay. A tie is yours to decide.
    overlap: The test data stays as it is, and these prompts then count in the score.
    near_overlap: They flatter the score. The test data stays as it is.
    dropped: Correct those that matter, or leave them out.
    blank_labels: Leave them out if they are only not labelled yet.
    label_spellings: If they are meant to differ, rename them.
    control_codes: Strip them, unless the model should learn them.
  free_text: Several good answers to one prompt do no harm. If only one is right, choose it.
  reasons:
    duplicates: A copy of {where}
    near_duplicates: Nearly the same as {where}
    conflicts: Another answer was kept, that of {where}
  votes_note: Settle the conflicting answers first, since copies are their votes.
  stream_note: Only the stream's first rows are audited, so more may turn up.
  show_rows: See the rows
  show_rows_of: See the rows of {name}
  done: "Done: {label}."
  undo: Undo
  file_unchanged: That is a new version of the data. Your file is as it was.
  audit_again: Mend in the Data tab
  compare:
    open: Compare the answers
    title: Which answer is right?
    about: The rows with the other answers are left out. A prompt that you skip keeps them all.
    none: None of them
    skip: Skip
    open_pairs: Compare them
    about_pairs: "Pairs shown: {count}. What differs is marked."
    stays: Stays
    goes: Goes
    test_row: a test row
    made: model-made
    votes: "×{count:,}"
    range: "{first:,}–{last:,} of {count:,}"
    apply: "Leave out rows: {count}"

data:
  empty_title: No data yet
  empty_text: Drop a file on the Train tab. This tab then shows what the model will learn from it.
  views:
    title: Views of the data
    audit: Audit
    rows: Rows
  rows_title: First rows
  not_used: (not used)
  add_column: Add a column
  sheet: Sheet
  hidden_sheet: "{sheet} (hidden)"
  header_row: Header row
  click_header: Click a row to make it the header.
  classifier_roles:
    prompt: Text column
    response: Label column
    query: Added to the text
  roles:
    prompt: Prompt column
    response: Answer column
    query: Added to the prompt
    system: System prompt
    messages: Conversation
    text: Plain text
    chosen: Chosen answer
    rejected: Rejected answer
    kto_tag: Good or bad
    images: Images
  shapes:
    pair: prompts and answers
    conversation: conversations
    preference: preference pairs
    text: plain text
    template: rows through a template
    tokens: token ids
  needs:
    language_modeling: "plain text: text files, or a text column"
    preference: a prompt with a chosen and a rejected answer
    unpaired_preference: answers with a label that is true or false, or preference pairs
    prompt_only: prompts
    classification: a text and its label, or its labels
  choices:
    columns: "{shape}: {columns}"
    label_marks: It marks good and bad answers. Leave out the bad ones.
    label_ignored: Ignore it, and use every row.
    label_answers: It is the answer.
    add_to_prompt: Add it to the prompt.
    hold_out: "Hold out real rows: {count}"
    leave_out_of_prompt: Leave it out.
    train: Train on it
    validation: Validate on it
    test: Keep it for testing
    ignore: Leave it out
    use_file: Use {file}
  unused: "Not used: {columns}"
  from_platform: "{shape} ({platform})"
  read_as: "{shape}, from {columns}."
  to_start: Back to Train, to start
  to_options: Change the options
  validation_file: for validation
  more_files: and {count:,} more {count:file|files}
  ready: Ready to train
  refused: Would be refused
  summary: Audit
  labels:
    shape: texts and labels
    note: Rows trained + rows held out
    several: several a row
    unlabelled: "Rows without any label: {count:,}"
  measures:
    labels: Labels
    rows: Rows read
    examples: Kept
    dropped: Dropped
    truncated: Answers truncated
    trained: Tokens trained
  held_out: "{count:,} to validate"
  of_tokens: of {tokens:,}
  clean: No duplicates, near-duplicates, conflicts, truncated answers or unusable rows were found.
  download: Download the dropped rows
  show_row: Show row {row}
  lengths: Length in tokens
  length_facts: "Median {median:,}, longest {longest:,}. Over the max sequence length of {cutoff:,}: {over_cutoff:,}."
  cutoff: cutoff {cutoff:,}
  bin: "{low:,} to {high:,} tokens: {count:,}"
  example: As the model sees it
  example_number: Example
  previous: Previous
  next: Next
  source: "{file}, row {row:,} · {tokens:,} tokens, {trained:,} trained"
  image_tokens: "[{count:,} image tokens]"
  several: This example is trained as {count} sequences.
  legend:
    context: context
    trained: trained
    special: special token
    weighted: other weight
  weight: weight {weight:g}

rows:
  search: Search the rows
  reading: Reading the rows…
  none: No row matches.
  dataset: Dataset
  filter: Which rows to show
  filters:
    all: All rows
    changed: Changed
    left_out: Left out
    dropped: Dropped
    made: Model-made
  label: Label
  all_labels: All labels
  show_all: Show all rows
  row: Row
  range: "{first:,}–{last:,} of {count:,}"
  keys: "↑ ↓ move · Enter edits · Delete leaves out"
  add: Add a row
  leave_out: Leave out
  put_back: Put back
  leave_out_all: Leave these out
  put_back_all: Put these back
  states:
    corrected: Corrected
    added: Added
    left_out: Left out
    dropped: Dropped
    made: Made by {teacher}
  history: Changes
  undo: Undo
  redo: Redo
  done:
    undo: Undone.
    redo: Redone.
  changes:
    correct: "Row {row} corrected: {columns}"
    add: A row added
    leave_out: Row {row} left out
    put_back: Row {row} put back
    revert: Row {row} is as it was
    leave_out_all: "Rows left out: {count}"
    put_back_all: "Rows put back: {count}"
    forget: "Edits that no longer apply discarded: {count}"
    edits: "Edits: {count:,}"
    take_over: "Edited rows taken over from the earlier upload: {found} of {count}"
  earlier: "In use: {version}."
  earlier_note: Only the latest version can be edited. Choose it above, or undo the changes since.
  restore: Go on from here
  forget: Discard these edits
  take_over: Take them over
  form:
    title: Row {row}
    new: New row
    save: Save
    cancel: Cancel
    keys: Ctrl+Enter saves
    revert: Restore the original
    speaker: Role
    message: Message
    more: The message's other keys, as JSON
    add_turn: Add a message
    remove_turn: Remove this message
    no_label: (no label)
    add_label: Add a label…
    new_label: or type a new one
    fixed: Too large to edit here. It stays as it is.

versions:
  original: Original
  number: Version {number}
  unsaved: Edited
  latest: "{version} (latest)"
  choose: Version of {name} to use
  in_use: "{name}: {version}."
  counts:
    corrected: "{count:,} corrected"
    left_out: "{count:,} left out"
    added: "{count:,} added"
  use_latest: Use the latest
  earlier_upload: You edited an earlier upload of {name}. This one does not have those edits.
  open_rows: Take them over in Rows
  review: See the changes
  download: Download
  delete: Delete all edits and versions
  confirm_delete: Delete every edit and every version of this data, for all users? The original stays. This cannot be undone.
  unmatched: "{name} has changed since it was edited. Edits that no longer find their row, and so are not applied: {count:,}."

runs:
  empty_title: No runs yet
  empty_text: Choose a model and some data on the Train tab, and press Start.
  go_train: Go to Train
  missing: This run is not in the workspace. It may have been deleted.
  columns:
    name: Run
    state: State
    steps: Steps
    validation: Validation
    model: Model
    user: Started by
    disk: Disk
  about: "{model} · {stage} · {method} · {data}"
  started_from: from {name}
  measures:
    loss: Loss
    eval_loss: Validation loss
    best_eval_loss: Best validation loss
    reward: Reward
    eval_reward: Validation reward
    validation: Validation {metric}
    throughput: Tokens per second
    ram: Memory
    vram_reserved: VRAM
    elapsed_time: Elapsed
  gib: "{value:.1f} GiB"
  progress: Progress
  show_log: Show the log
  actions:
    abort: Abort
    kill: Force stop
    save: Save now
    sooner: Sooner
    later: Later
    cancel: Cancel
    resume: Resume
    evaluate: Evaluate
    predict: Predict
    chat: Chat
    export: Export
    clone: Clone
    further: Train further
    fix: Clone and fix
    delete: Delete
  confirm_delete: Delete {name}, with its model, its checkpoints and all else in {path}? Its uploaded files, checks and cached data go too, unless something else uses them. Your own files stay. This cannot be undone.
  saved: Saved at step {step:,} ·
  summary:
    title: Summary
    memory: Peak memory
    peak: "{peak_ram:.1f} GiB"
    peak_gpu: "{vram_reserved:.1f} GiB on the GPU, and {peak_ram:.1f} GiB beside it"
    times: Times
    seconds: "{train} of training, {load:.1f} s to load the model, and {whole} since Start"
    checkpoints: Checkpoints
    last: The last is {last_checkpoint}.
    none: They have been removed.
    last_and_best: The last is {last_checkpoint}, and the best {best_checkpoint}.
    parameters: Parameters
    trained: "{trainable_parameters:,} trained, of {parameters:,} ({share:.2%})"
    data: Data
    examples: "{training:,} {training:example|examples} trained and {validation:,} held out; {min:,.0f} to {max:,.0f} tokens long, {mean:,.0f} on average"
  resumes_from: Resume goes on from step {step:,}.
  resumes_anew: There is no checkpoint, so Resume starts from the beginning.
  log: Log
  details: Settings chosen for this run
  folder: Folder
  execution: Computed on
  passes: "Micro-batches of up to {pass_tokens:,} tokens; layers with gradient checkpointing: {checkpointed_layers}."
  paths:
    fast: The fast path
    stock: The stock path
  best: "Best validation loss: {loss:.3f}, at step {step:,}."
  best_reward: "Best validation reward: {reward:.3f}, at step {step:,}."
  rollouts: Completions sampled at step {step:,}
  answer: Answer
  chosen: Its model is the checkpoint of step {step:,}.
  ended_with: The result is the checkpoint of step {step:,}.
  stopped_by: "Stopped by the rule {rule}."
  rule_fired: "{actions}; {times:,} times, from step {first_step:,} to {last_step:,}"
  samples: Sample answers
  sample_step: Step {step:,}
  rows_of_step: Rows of step {last:,}
  rows_of_steps: Rows of steps {first:,} to {last:,}
  more_rows: and {count:,} more
  no_rows: This step's rows were not recorded.
  close: Close
  search: Search names, models, notes
  no_match: No run matches.
  started_by: Started by {name}
  name: Name
  notes: Notes
  notes_hint: What you tried, and what you found
  notes_state:
    saving: Saving…
    saved: Saved
    unsaved: Not saved yet. This browser keeps the text.
  notes_stranded: "These notes are not saved:"
  notes_discard: Discard them
  disk: "{size} on disk. Checkpoints: {count}."
  prune: Remove {count:,} spare {count:checkpoint|checkpoints} ({size})
  confirm_prune: Remove {count:,} spare {count:checkpoint|checkpoints} ({size})? The result, the best checkpoint and the one that Resume needs stay.
  open_title: Open a pack or a folder
  open: Open
  foreign: Read from {path}, which is never changed.
  confirm_forget: Take this run off the list, with its evaluations? {path} stays as it is.

compare:
  title: "Runs compared: {count}"
  tick: Compare {name}
  tick_more: Tick another run to compare them.
  scores: Scores
  evaluated: "Evaluate: {measure}"
  verdict: Verdict
  not_evaluated: Evaluate the runs to see the scores of their answers here.
  unfair: These runs were not scored on the same rows or tokens, so their numbers are not directly comparable.
  differences: Options that differ
  alike: All options are the same.
  trial: Trial {number} of a sweep
  finished: "Trials finished: {done} of {count}"
  in_state: "{state}: {count}"
  go_on_next: Go on with the best that is left
  evaluate_next: Evaluate the best that is left
  on_shared_rows: The evaluations differ in their rows, so the answers are scored here on the {count:,} {count:row|rows} that all of them have.
  losses_differ: The validation scores and losses were taken on different rows or tokens, so compare by the other scores.
  leaderboard: Leaderboard
  go_on: Go on with the winner
  evaluate: Evaluate the winner
  confirm_delete: Delete the sweep {name}, and all its trials but the winner? Their uploaded files, checks and cached data go too, unless something else uses them. Your own files stay. This cannot be undone.

auto_sweep:
  title: Auto
  task: "{kind}. Rows: {train:,} to train on, {validation:,} to choose the winner, {test:,} to test it."
  kinds:
    labels: One of {labels} labels
    multi_label: Any of {labels} labels
    json: JSON answers
    tool_calls: Tool calls
    free_text: Free text
    preferences: Preferences
    good_bad: Good and bad answers
    plain_text: Plain text
  time: "{spent:.1f} of {limit:g} minutes"
  started: "Auto {name}: {limit:g} minutes."
  trial: "Trial {number}, {model}: {state} {score}"
  testing: Testing the winner against the baselines.
  planning: The winner is tested against the baselines at the end, on rows that no trial sees.
  columns:
    model: Model
    speed: Rows a second
    size: Parameters
    time: Trained for
  measures:
    eval_accuracy: Validation accuracy
    eval_macro_f1: Validation macro-F1
    eval_micro_f1: Validation micro-F1
    eval_field_f1: Validation field F1
    eval_call_f1: Validation call F1
    eval_exact_match: Validation exact match
    eval_rouge_l: Validation ROUGE-L
    eval_bits_per_byte: Validation bits per byte
    eval_loss: Validation loss
    eval_margin: Validation margin
    eval_reward: Validation reward
  refit: repeats trial {number}, with the validation rows
  shortened: "{share:.0%} of the steps"
  number: Trial {number}
  prior_decided: "{rows} validation {rows:row|rows} cannot tell these scores apart, so the model that is usually better wins."
  refit_wins: The winner has trained on the validation rows too. Its score in brackets is that of the trial that it repeats.
  short_test: Time was short, so the test left out the slower baselines, and perhaps some rows. Evaluate the winner for all.
  untested: The winner has not been tested yet. Resume, or evaluate it.
  test: "The winner on {rows:,} test {rows:row|rows}: {measure}"
  interval: 95% interval
  details: See the test
  winner: "The winner is {name}. Next: tuneboard predict {name} FILE --to OUT, or tuneboard export {name} --to DIR"
  untested_winner: "The winner so far is {name}. To test it: tuneboard evaluate {name}"

damage:
  missing: is missing
  empty: is empty
  cut_short: is cut short
  not_json: is not JSON
  not_a_record: is not a record of Tuneboard's
  wrong_values: "has wrong or missing values for: {keys}"
  unreadable: "cannot be read: {reason}"
  label: Recovered

subject:
  run: Run
  run_or_model: Run, or any model
  against: Compare with
  against_base: Its base model
  against_nothing: Nothing
  against_step: Its checkpoint of step {step:,}
  checkpoint: Weights
  final: Final result
  final_best: Final result (step {step:,}, the best)
  step: Checkpoint of step {step:,}
  best_step: Checkpoint of step {step:,} (best validation)

advice:
  training: training {metric}
  validation: validation {metric}
  max_steps: "{count} {count:step|steps}"
  num_train_epochs: "{count} {count:epoch|epochs}"
  actions:
    use_best: Use the best checkpoint
    retry: Retry at a lower rate
    train_longer: Train longer
  followed: Open {name}

best:
  is_result: The result is the checkpoint of step {step:,}, with a validation {metric} of {value}, against {last_value} at step {last_step:,}.
  is_noise: The last step is the result. Step {step:,} had a better validation {metric} ({value} against {last_value}), but by no more than chance.
  metrics:
    eval_loss: loss
    eval_answer_accuracy: accuracy
    eval_accuracy: accuracy
    eval_micro_f1: micro-F1
    eval_reward: reward

evaluate:
  about: Compares the model with the alternatives, on rows that training did not see.
  start: Evaluate
  drop: Use another file
  more_rows: For more rows, evaluate a second file with answers. Or train again with a larger val_size, which holds more out.
  choose_file: Choose a file
  idle_title: Not evaluated yet
  idle_text: The verdict, the scores and every answer appear here.
  earlier: Other evaluations
  held_out: held-out rows
  answers_in: The answers are in {column}.
  no_answers: There are no answers. Score nothing.
  show: Show
  scores: All scores
  scores_note: In brackets, the 95% interval. An answer may take up to {tokens:,} {tokens:token|tokens}.
  interval: "{value} ({low} to {high})"
  range: "{low} to {high}"
  points: "{value} points"
  interval_note: In brackets, the 95% interval.
  against: Compared with {name}
  against_both: Its base, and baselines
  baselines: Baselines
  turns: "The {rows:,} rows are the assistant's turns in {conversations:,} {conversations:conversation|conversations}. The intervals count conversations."
  constrained: "Predict holds each answer to the run's format, which changes {count:,} of them. {measure} is then {value}."
  held:
    title: Scores in Predict
    text: "Predict holds each answer to the run's labels or JSON schema. Chat and an export do not. Answers that it changes: {count:,}."
  precision: Precision
  recall: Recall
  never_expected: "in no reference; given {count:,}×"
  labels:
    title: Scores by label
    text: The weakest are first. Precision is how often the label is right when it is given, and recall how many of its rows get it.
    name: Label
    support: Rows
  fields:
    title: Scores by field
    text: The weakest are first. A value must be exactly right. Null, an empty text and an absent field all count as no value.
    name: Field
    support: Values
  tools:
    title: Tool calls
    text: A call is right if its tool and all of its arguments are. Parallel calls may come in any order.
    name: Tool
    support: Calls
    outcomes:
      expected: Expected
      right: Right
      wrong_arguments: Wrong arguments
      wrong_tool: Wrong tool
      missed: Missed
      needless: Needless
  matrix:
    title: Confusion matrix
    text: Each row is a reference, and each column an answer. Click a count to read its rows.
    part: "{count:,} most confused"
    whole: All {count:,}
    others: Other labels
    not_a_label: Not a label
  cell: "{label} → {answer}"
  all_rows: Show all rows
  beside: Answers to compare with
  changes_from: "Compared with: {name}"
  source_turn: "{file}, row {row}, turn {turn}"
  wrong: Wrong
  confidence: confidence {confidence:.1%}
  predicted: "Predict gives: {answer}"
  confusions: Commonest confusions
  times: Times
  answers: Answers
  prompt: Prompt
  reference: Reference
  source: "{file}, row {row}"
  loss: loss {loss:.3g}
  reward: reward {reward:.3g}
  rejected: "Rejected: {answer}"
  liking: "· chosen {right:.3g}, rejected {wrong:.3g}"
  cut: (cut off)
  stopped_early: (stopped, as it could not match)
  no_rows: There are no such rows.
  page: "{first:,}–{last:,} of {count:,}"
  changes:
    all: All
    wrong: Wrong
    improved: Improved
    regressed: Regressed
    win: Wins
    tie: Ties
    loss: Losses
    inconsistent: Orders differ
    unjudged: Not judged
    same: Same
  overlap_changes:
    improved: Closer in words
    regressed: Further in words
  models:
    base: Base
    tuned: Tuned
    model: Model
    difference: Difference
  measures:
    loss: Loss
    perplexity: Perplexity
    token_accuracy: Token accuracy
    exact_match: Exact match
    json_valid: Valid JSON
    accuracy: Accuracy
    macro_f1: Macro-F1
    micro_f1: Micro-F1
    exact_set: Exact set
    field_f1: Field F1
    call_f1: Call F1
    right_tool: Right tool
    right_arguments: Right tool and arguments
    missed_calls: Missed calls
    needless_calls: Needless calls
    confidence: Mean confidence
    calibration_error: Calibration error
    rouge_1: ROUGE-1
    rouge_2: ROUGE-2
    rouge_l: ROUGE-L
    recalled: Facts recalled
    bleu: BLEU
    ended: Ended with EOS
    general_loss: Loss on general text
    margin: Margin
    preferred: Preference accuracy
    reward: Reward
    reverse_kl: Reverse KL to the teacher
    forward_kl: Forward KL to the teacher
    teacher_agreement: Same top token as the teacher
    judge_wins: Wins by the judge

judge:
  title: "Judge: {name}"
  score: "On {rows:,} {rows:row|rows} against {rival}, it wins {wins:,}, ties {ties:,} and loses {losses:,}. With a tie as half a win, its win rate is {value:.1%}, and with 95% confidence between {low:.1%} and {high:.1%}."
  rows_needed: It takes about {rows:,} rows to tell a win rate of {rate:.0%} from 50%.
  without: "By the other measures:"
  does_not_decide: These answers have an exact measure of their own, and the verdict rests on that.
  no_verdict:
    inconsistent:
      title: "No verdict: the judge does not agree with itself."
      text: When the answers change places, it names the same one in {agreement_value:.0%} of {agreement_rows:,} {agreement_rows:row|rows}. A verdict takes two thirds. Try a stronger judge, or a more definite rubric.
    too_few:
      title: "No verdict: too few rows to show that the judge agrees with itself."
      text: "Rows in which it named a winner: {agreement_rows:,}. On so few, its agreement may be chance. Judge more rows."
    only_ties:
      title: "No verdict: the judge calls every row a tie."
      text: That cannot be told from a judge that does not read, so it does not show that the models are equal.
    failed_probe:
      title: "No verdict: the judge cannot tell a right answer from an unrelated one."
      text: It preferred a prompt's reference to another row's in only {probe_right} of {probe_rows} {probe_rows:try|tries}. Try a stronger judge, and see that the rubric asks for an answer that fits the prompt.
    incomplete:
      title: "No verdict: too many rows could not be judged."
      text: The judge gave no result for over a fifth of the rows that it was given, and those may be the ones that a model loses.
    over_cap:
      title: "No verdict: the token cap was reached before any row was judged."
      text: Raise max_judge_tokens, and evaluate again. The answers are reused.
    identical:
      title: The two models give the same answer to every row.
      text: So the judge had nothing to compare.
    failed:
      title: "No verdict: the judge failed."
      text: Evaluate again once it works. The answers are reused.
    unfinished:
      title: "No verdict: the judging did not finish."
      text: Evaluate again, and the answers are reused.
  agreement: "Self-agreement: both orders name the same answer in {value:.0%} of the {rows:,} {rows:row|rows} in which either names one (95% interval: {low:.0%} to {high:.0%}). Chance gives at most 50%."
  probe: "Sanity check: it prefers a prompt's reference to a longer, unrelated answer in {right} of {rows} {rows:try|tries}."
  ties: "Of the ties, {identical:,} {identical:is a pair of identical answers|are identical answers}, and in {inconsistent:,} the two orders differ."
  passages: "Rows judged with their source passage: {count:,}."
  tokens: "The judge took {total:,} tokens: {prompt_tokens:,} read and {completion_tokens:,} written."
  reused: The answers and the other scores are those of an earlier evaluation with the same weights, rows and options.
  longer: The longer answer wins {count:,} of the {decided:,} {decided:row that has|rows that have} a winner. The judge may be going by length.
  also_is:
    teacher: The judge is also the teacher of this model or of its rows. A judge tends to prefer answers like its own.
    subject: The judge is the evaluated model itself. A judge tends to prefer its own answers.
    rival: The judge is the model that this one is compared with. A judge tends to prefer its own answers.
  unjudged: "Rows that were not judged, and count for neither model: {reasons}."
  counted: "{reason}: {count:,}"
  notes:
    identical: identical answers
    inconsistent: the two orders differ
    too_long: too long for the judge
    refused: refused
    unreadable: verdict unreadable
    cut_off: verdict cut off
    failed: request failed
    images: images, and no reference
    over_cap: beyond the token cap
    not_asked: the judging had stopped
  card_default_rubric: The judge was {name}, with Tuneboard's default rubric.
  card_own_rubric: The judge was {name}, with a rubric of the author's own.
  results: {win: Win, tie: Tie, loss: Loss}
  said: The judge
  order: "A: {a}, B: {b}"
  prefers: Prefers {name}
  use: Ask a judge model
  settings: Rubric and token cap
  default_rubric: Back to the default rubric
  win_rate: Win rate
  self_agreement: Self-agreement
  of_rows: of {rows:,} {rows:row|rows}
  rubric: Rubric
  offer: Free text can be right in many wordings. A judge model can say which of each row's two answers is better.
  choose: Choose a judge
  edit: Change the judge or rubric

verdict:
  headlines:
    better: This model is better than {rival}.
    beats_all: This model is better than every baseline.
    worse: This model is worse than {rival}.
    closer: This model's answers are closer to the references than those of {rival}.
    prefers: This model prefers the good answers more than {rival} does.
    nearer_teacher: This model is nearer to its teacher than {rival} is.
    fits: This model predicts the text better than {rival}.
    judged: The judge prefers this model's answers to those of {rival}.
    judged_worse: The judge prefers the answers of {rival} to this model's.
    mixed: This model's own answers score lower than those of {rival}.
    too_few: Too few rows to tell this model from {rival}.
    as_good: This model is about as good as {rival}.
    same: This model scores the same as {rival}.
    all_wrong: This model gets no row right.
    no_call: This model gets no tool call right.
    no_value: This model gets no field's value right.
    no_label: This model finds none of the labels.
    no_fact: This model recalls none of the facts.
  scores: "{measure} is {ours} on {rows:,} {rows:row|rows}, against {theirs} for {rival}."
  difference: With 95% confidence, the difference is between {low} and {high}.
  but_answers: But on its own answers, {measure} is {ours}, against {theirs}.
  rows_needed: It takes about {rows:,} rows to show a difference of {gap}.
  alone:
    title: "{measure}: {ours}."
    text: On {rows:,} {rows:row|rows}. With 95% confidence, it is between {low} and {high}.
  all_seen:
    title: There is no verdict, because the model was trained on all of these prompts.
    text: Its {rows:answer|answers} to the {rows:,} {rows:row shows|rows show} what it remembers, not how it does on new ones. Evaluate it on rows that it has not seen.
  all_seen_by_one:
    title: There is no verdict, because one of the two models was trained on each of these prompts.
    text: Their answers to the {rows:,} {rows:row|rows} show what they remember. Compare them on a file of rows that neither has seen.
  teacher_gone: The teacher, {name}, is gone or has changed, so nearness to it is not measured.
  unscored:
    title: There is nothing to score against.
    text: The {rows:,} {rows:prompt|prompts} came without {rows:an answer|answers}, so the judging is yours.
  titles:
    commonest: Commonest answer
    tfidf: Tf-idf
    few_shot: Few-shot base
    embeddings: Base's embeddings
  names:
    base: the base
    commonest: the commonest answer
    tfidf: tf-idf
    few_shot: the few-shot base
    embeddings: the base's embeddings
  cut_off: "{count:,} of its {rows:,} {rows:answer|answers} {count:was|were} cut off at {tokens:,} {tokens:token|tokens}, and {count:is scored as it stands|are scored as they stand}."
  base_stopped: "The base rambles, so {count:,} of its answers {count:was|were} stopped once {count:it|they} could not match. Its ROUGE, BLEU and share of ended answers are left out. Set max_new_tokens to get them."
  rival_cut_off: "Answers of {rival} that were cut off: {count:,}."
  limit_too_low: That limit is below the automatic one and may have lowered the scores. Raise max_new_tokens, or leave it empty.
  mostly_wrong: It is still wrong on most rows.
  limits:
    recalled: A fact counts as recalled if the answer has its numbers and most of its words. That can miss a right answer and pass a wrong one, so read some.
    nearer_teacher: This is measured at each token of the teacher's own answers. It does not show that they are right.
    closer: ROUGE-L counts the words that an answer shares with its reference. It cannot show that an answer is true or helpful, so read some.
    prefers: This measures how the model ranks the given answers. It cannot show that its own answers are good, so read some.
    fits: The loss measures how well the model predicts the references. It cannot show that its own answers are right.
    judged: A judge is a model too, and can be wrong in both orders. Read some of its reasons.
  still_rejected: It still prefers the rejected answer in most rows, so its own answers may be no better yet.
  only_objective: "{measure} did improve, from {theirs} to {ours}, but the verdict rests on the answers."
  imprecise: On {rows:,} {rows:row|rows}, this score is known only to lie between {low} and {high}. With 400 rows, it would be known within 5 points.
  baseline_wins: "A baseline beats it: {measure} is {theirs} for {rival}."
  missing:
    not_asked: "Not compared, since the option baselines or a time limit leaves them out: {baselines}."
    no_rows: "Not compared, since the run was packed without its data, or kept no training rows and its data has changed or gone: {baselines}."
    other_task: "Not compared, since the run's training rows have no such answers to learn from: {baselines}."
    no_room: "Not compared, since the labels or fields and a prompt do not fit in the base's context: {baselines}."
    failed: "Not compared, since it failed, as the job's log shows: {baselines}."
  sampled: To bound its time, {baseline} learned from {used:,} of the {rows:,} training rows.
  seen_rows: "Rows left out because the model was trained on their prompt: {count:,}."
  seen_or_source_rows: "Rows left out because the model was trained on their prompt, or on rows made from it: {count:,}."
  marked_rows: "Rows left out because they are model-made or marked train_only: {count:,}."
  reworded_facts: Each question asks in new words for a fact that was trained. This tests whether the model knows those facts, and not the rest of the documents.
  made_rows: "These rows are model-made: {count:,}. The scores show agreement with their teacher, and not that the answers are right."
  moved_rows: "Rows that have left this test for training: {count:,}. If they were a model's errors, the rest are easier than new rows will be."
  moved_rows_against: "Rows that have left this test for training: {count:,}. If they were one model's errors, the rest favour that model, and flatter both. A test file that was never corrected from is fair."
  repeated_rows: "Rows left out as copies of another: {count:,}."
  selection_rows: "These weights were chosen for their validation score on {count:,} of these rows, which flatters the scores a little. New rows give an unbiased figure."
  acceptance:
    some: "Predictions with a confidence of {threshold} or more can be accepted unread at {accuracy:.0%} accuracy. That is {share:.0%} of the rows: here {accepted:,} of {rows:,}, of which {accepted_accuracy:.1%} are right."
    few_rows: "{rows:,} {rows:row is|rows are} too few to find a confidence above which predictions can be accepted unread at {accuracy:.0%} accuracy. With results like these, about {rows_needed:,} would do."
    none: On {rows:this|these} {rows:,} {rows:row|rows}, no confidence is shown to be high enough to accept predictions unread at {accuracy:.0%} accuracy.
  against:
    changes: It does better than {name} on {improved:,} {improved:row|rows}, worse on {regressed:,}, and the same on {same:,}.
    seen_rows: "Rows left out because {name} was trained on their prompt: {count:,}."
    unreadable_rows: "Rows left out because {name} cannot read them: {count:,}."
    data: "Compared with the data of {name}: {added:,} {added:row was|rows were} added, {removed:,} removed and {relabelled:,} given another answer; {unchanged:,} {unchanged:is|are} unchanged."
    same_data: Its data has the same rows and answers as that of {name}.
    data_unknown: The data cannot be compared with that of {name}, since one of the two kept no record of it.
    no_run: "{name} is not a run, so its data is not known. It may have seen these rows."
    new_labels: "Labels that {name} never learned: {labels}."
    gone_labels: "Labels that only {name} learned: {labels}."
    options: "Options that changed: {options}."
  interval: 95% interval
  field_scores:
    precision: Precision
    recall: Recall
    f1: F1
  and_more: "{shown}, and {count:,} more"

corrections:
  hints:
    evaluate: Choose a wrong row's right answer, and the row moves from this test into the training data.
    predict: Confirm or correct a row, and it joins the training data.
  buttons:
    reference: Teach the reference
    model: The model is right
    confirm: Confirm
    other: Other answer…
    save: Teach
    cancel: Cancel
    undo: Undo
  help:
    reference: Train on this row, with its reference as the answer
    model: Train on this row, with the model's answer instead of the reference
    confirm: Train on this row, with this prediction as the answer
    other: Train on this row, with an answer that you pick or type
  label: Pick or type a label
  labels: Labels
  new_label: A new label
  answer: The right answer
  done: "To be trained:"
  no_label: no label
  new_labels: "New label: {labels}"
  known: The training data has this row and this answer already.
  waiting: "Corrections in the next version of {names}: {count:,}."
  other_changes: "Other changes in it: {count:,}."
  retrain: Retrain with {count:,} corrections
  retrain_one: Retrain with 1 correction
  retrained: Retrained as {name}
  offer: This run repeats {name} on the corrected data.
  evaluate: Evaluate against {name}
  change: "Correction for {run}: {answer}"
  reason: Corrected for {run}
  unfit:
    images: a new row cannot bring its images
    prompt: its columns cannot hold this prompt, or its earlier turns
    answer: its columns cannot hold this answer
    earlier_turn: only the last answer of such a row can be changed
    shape: "it holds this kind of data: {shape}"
    field: it has no column for {field}

predict:
  offer: Predict on a file
  empty_title: Nothing to predict with yet
  empty_text: Train a model first. It then answers every row of a file that you drop here.
  idle_title: A file in, the same file out
  idle_text: Each row gets the model's prediction and its confidence. All else in the file stays as it is.
  drop: Drop a file, or click to choose one
  formats: Excel, CSV, JSON, Parquet or text
  drop_another: Drop another file, or click to choose one
  one_file: Drop one file at a time.
  no_file: Choose a file first.
  start: Predict
  options: Options
  output_help: Left empty, it has the format that came in, and goes to the workspace's exports folder.
  read_column: Read {columns}
  progress: "{done:,} of {total:,} {total:row|rows}"
  kept: "{done:,} of {rows:,} {rows:row|rows} {done:is|are} done. Resume goes on from there."
  download: Download
  answered: Rows predicted
  of_rows: of {rows:,}
  mean_confidence: Mean confidence
  accepted: Can be accepted unread
  acceptance: "By the evaluation, at least {accuracy:.0%} of the rows with a confidence of {threshold} or more are right. Rows that reach it: {accepted:,}. Left to review: {others:,}."
  added: "Columns read: {read}. Columns added: {added}."
  skipped_row: "Row {rows} has no prediction: {reason}."
  skipped_rows: "{count:,} rows have no prediction ({rows}): {reason}."
  previews:
    first: First rows
    least_sure: Least sure
  row: Row
  prompt: Prompt
  prediction: Prediction
  confidence: Confidence
  no_prediction: "No prediction: {reason}"
  labels: Predicted labels
  more_labels: "Further labels: {count:,}"
  earlier: Other predictions
  written: "Predicted {answered:,} of {rows:,} {rows:row|rows}, into {output_file}"
  aborted: "Stopped, with {done:,} {done:row|rows} done. To go on: tuneboard resume {path}"

synthesize:
  recipes:
    answer: Answer the prompts
    documents: Questions and answers
    expand: More rows like these
    prefer: Preference pairs
  dropped:
    cut_off: cut off
    empty: empty
    malformed: malformed
    refused: refused
    too_long: prompt too long
    rejected: request rejected
    failed: no reply
    unknown_label: not one of the labels
    repeats_made: repeats a made row
    repeats_real: repeats a real row
    repeats_held_out: repeats a held-out or test row
    other_language: in another language
    no_question: not a question
    needs_passage: does not stand alone
    not_in_passage: answer not in the passage
    other_question: rewording asks something else
    gives_answer: rewording gives the answer away
    same_answers: both answers are the same
    undecided: the judge is undecided
    judge_disagrees: the judge prefers the other answer
    has_tools: uses tools
  reason_count: "{reason}: {count}"
  estimate: "Recipe {recipe}: up to {rows:,} {rows:row|rows}, from about {requests:,} {requests:request|requests} and {tokens:,} tokens ({prompt_tokens:,} in, {completion_tokens:,} out)."
  instruction: "Instruction: {instruction}"
  made: "Rows made: {made:,}."
  made_with_real: "Rows made: {made:,}. The file also has the {real_rows:,} that the data had."
  were_dropped: "Dropped: {count:,} ({reasons})."
  tokens: "Tokens used: {total:,} ({prompt:,} in, {completion:,} out)."
  tokens_estimated: "Tokens used: about {total:,} ({prompt:,} in, {completion:,} out). The endpoint did not report them all."
  unconfirmed: Requests whose replies were lost may have cost up to {unconfirmed:,} more.
  reused: Replies worth {reused_tokens:,} tokens came from a preview or an unfinished job, and were not asked for again.
  see_dropped: The dropped rows are in {dropped_file}
  written: Wrote {output_file}
  after_preview: To change what the teacher is told, add instruction="…". To make all rows, leave out preview.
  aborted: "Stopped. Every reply is kept. To go on: tuneboard resume {path}"

make:
  view: Make
  drop: Drop a document, prompts or a few rows
  formats: PDF, DOCX, HTML, text, CSV, Excel or JSONL
  idle_title: Make training data with a larger model
  idle_text: It writes questions and answers from your documents, answers or labels your prompts, or writes more rows like yours. You see five rows first.
  recipe: Recipe
  recipes:
    answer: The teacher answers or labels each prompt that has no answer yet.
    documents: The teacher asks about each passage, and answers from it.
    expand: The teacher writes new rows, for rare labels above all.
    prefer: A better and a worse answer to each prompt, for DPO.
  empty:
    num_rows: auto
    max_teacher_tokens: none
  instruction_help: What the teacher is told. You can edit it.
  reset: Reset
  preview: Preview 5 rows
  start: Make rows
  about_tokens: About {tokens:,} tokens
  up_to_rows: for up to {rows:,} {rows:row|rows}
  preview_title: Preview
  previewed: This took {tokens:,} tokens. If the rows are good, choose Make rows.
  answer: Answer
  passage: Source passage
  rewordings: Other wordings
  made: Rows made
  beside_real: + {rows:,} real
  dropped: Dropped
  tokens: Tokens used
  token_parts: "{prompt:,} in, {completion:,} out"
  train: Train on it
  stopping: Waiting for the answers in flight
  confirm_delete: Delete the job {name}, with its samples and dropped rows? The file that it made stays. Its uploads go too, unless something else uses them. This cannot be undone.
  confirm_delete_unfinished: Delete the job {name}, with its rows so far and the teacher's replies? It cannot be resumed then. Its uploads go too, unless something else uses them.
  abort_now: Stop without them
  cap: Token cap
  at_cap: At the cap
  kept: Every reply is kept, and Resume pays for none again.
  download_so_far: Download the rows so far
  download_dropped: Download the dropped rows
  remedies:
    synthesize_cap: Raise the cap, or empty it, and resume.
    synthesize_useless: Try a stronger teacher or another instruction. If replies are cut off, raise Max new tokens.
  earlier: Earlier jobs
  offers:
    documents:
      text: To have a model answer questions about this text, turn it into questions and answers first.
      button: Make questions and answers
    answer:
      text: These look like prompts without answers. A larger model can answer or label them.
      button: Make the answers

chat_model:
  where: "{role}: where it runs"
  here: On this machine
  at: At {address}
  choose: Choose or type a model
  local: A model or a run. Small ones do this poorly.
  no_endpoints: For a large model's API, start the dashboard with
  leaves: Your data leaves this machine.
  goes_to: It is sent to {address}.
  goes_unencrypted: It is sent to {address}, unencrypted.
  stays: Your data is sent to the server on this machine at {address}.

chat:
  load: Load
  unload: Unload
  send: Send
  attach: Image
  remove: Remove this image
  stop: Stop
  clear: New conversation
  message: Message
  placeholder: Ask something. Enter sends; Shift+Enter starts a new line.
  unloaded: Nothing is loaded. Your first message loads the models.
  loading: Loading {name}…
  ready: "{name} is loaded."
  at_step: "{name}, step {step:,},"
  other: A message would load the chosen model instead.
  stopped: (stopped)
  cut: (cut off)
  busy: Another tab is using it, so a message waits for its turn.
  source_step: "{name}, step {step}"
  source_changed: Your next message goes to {name}, which sees only its own earlier turns.
  lost_images: (The images were too large to keep over the reload, so the model no longer sees them.)
  attach_again: The attached images were too large to keep over the reload. Attach them again.
  layout: "This run was trained on prompts in this layout:"
  use_layout: Use the layout
  tools: Tools
  own_system: Left empty, each model gets the one that it was trained with.
  give_text: Type a text to classify. Enter sends; Shift+Enter starts a new line.
  confidence: "{share} confidence"
  no_label: No label
  truncated: The text is longer than the model reads, so its end was left out.
  tools_help: A JSON list of the functions that the model may call.
  reasoning: Reasoning
  call: Tool call
  result: Tool result
  give_result: Type the tool's result. For several calls, one result a line.

api:
  bad_key: The API key is missing or wrong.
  not_owner: This server answers only the account that started it. Give the key from the file that it named when it started, or start it with TUNEBOARD_API_KEY.
  no_model: "There is no model {model!r}. This server has: {models}"
  busy: The model has too many requests. At most {limit} answers may be under way or waiting. Try again shortly.

card:
  about: A fine-tune of {base}, made with Tuneboard {version}. These are the weights of step {step:,} of {total:,}.
  foreign: A fine-tune of {base}, trained with another tool, and exported with Tuneboard {version}.
  counts: "{sets}: {training:,} {training:example|examples} for training, and {validation:,} for validation."
  model_made: "Model-made training examples: {count:,}, by {teacher}."
  scores: Scores
  scored: Base against tuned, on {rows:,} {rows:row|rows} of {data}.
  held_out: the validation data
  unscored: These weights have not been evaluated.
  unsound: No evaluation of these weights is shown, as none had unseen rows, whole answers, greedy decoding and the run's own prompt.
  scored_alone: On {rows:,} {rows:row|rows} of {data}.
  decoding: "Decoding: greedy, up to {tokens:,} new tokens, with the prompt of training."
  evaluation_options: "How the rows were read:"
  text_only: This file holds the language model alone, and takes no images or audio.
  before_quantization: The scores are of the weights before their conversion to GGUF.
  usage: Usage
  one_label: A text gets the likeliest of {labels:,} labels.
  several_labels: A text gets each of the {labels:,} labels whose score is at least {threshold}.
  calibrated: The scores are probabilities, calibrated on {calibration_rows:,} held-out {calibration_rows:row|rows}.
  not_calibrated: The scores are not calibrated, as no rows were held out for that.
  max_length: It reads a text's first {max_length:,} tokens.
  mean_pooling: The last layers of these weights compute the mean over the tokens, with very large and very small constants. Do not quantize them or train them further.
  layout: "It was trained on texts in this layout:"
  training: Training
  root: "Root model: {name}"
  root_revision: "Root model: {name}, at revision {revision}"
  root_hash: "Hash of its weights: {hash}"
  root_unknown: The root model is not known, as an earlier run has been deleted.
  run_lost: It has been deleted, and nothing more is known of it.
  run: "Run {number}: {name}"
  run_step: The weights of step {step:,} of {total:,}.
  run_foreign: Trained with another tool.
  teacher: Distilled from the teacher {name}, whose licence may apply to this model too.
  data_file: "{name}, with the XXH3-64 hash {hash}"
  data_fingerprint: "Fingerprint of the tokens and the split: {hash}"
  versions: "Versions: {versions}"

export:
  start: Export
  formats:
    merged: Merged
    adapter: Adapter
    gguf: GGUF
    onnx: ONNX
  format_uses:
    merged: Merged is one whole model, for transformers.
    adapter: An adapter is small, and needs its base and PEFT.
    gguf: GGUF is for llama.cpp and Ollama.
    onnx: ONNX runs in onnxruntime, without PyTorch.
  probabilities_checked:
    merged: Reloaded in transformers' text-classification pipeline, it gives the trained model's probabilities for {texts} texts of {shortest:,} to {longest:,} tokens.
    onnx: Reloaded in onnxruntime, it gives the trained model's probabilities for {texts} texts of {shortest:,} to {longest:,} tokens.
  probability_difference: Largest difference in a probability
  same_labels: Same labels
  texts: of {texts} texts
  target_help: A new or empty folder, in the workspace or one named with --allow.
  load_yaml: Load a LLaMA-Factory export YAML
  download: Download
  pushed: Pushed to
  llama_agrees: llama.cpp makes the same prompt tokens, and gives the same answer.
  drifts:
    base: >-
      The adapter was trained on a quantized base and is merged into the unquantized one. That moves a logit by up to
      {difference:.2g}, and keeps the next token at {same_top_token:.0%} of the positions.
    classifier_base: >-
      The adapter was trained on a quantized base and is merged into the unquantized one. That moves a logit by up to
      {difference:.2g}, and keeps the likeliest label of {same_top_token:.0%} of the examples tried.
    quantized: >-
      Quantizing the verified f16 file moves a logit by up to {difference:.2g}, and keeps the next token at
      {same_top_token:.0%} of the positions.
  empty_title: Nothing to export yet
  empty_text: A run can be exported once it has saved a checkpoint.
  idle_title: Not exported yet
  idle_text: Every export is reloaded from disk, and must give the trained model's logits. The result appears here.
  verified: Verified
  as_trained: The run, loaded for this export, gives the logits that it gave in training.
  not_as_trained: The run kept no logits from training, so the export is compared with the run as it loads now.
  difference: Largest logit difference
  allowed: "{allowed:.2g} allowed"
  same_top_token: Same next token
  positions: of {positions:,} positions
  adapter_effect: Training's largest change
  size: Size
  explained: The reloaded files give the trained model's predictions, on examples from its data.
  logits: in logits
  score: A score of {score:.4g} for the first example.
  copy: Copy
  prompt: Prompt
  base_answer: Base model
  answer: Exported model
  load: Load it
  earlier: Earlier exports
  instructions: Result, and how to load it
  lost:
    export_gone: Gone
    export_changed: Changed
  stacked: The adapter holds what {runs} runs learnt, and belongs on {base}.
  bases:
    local: The adapter belongs on the local model {base}, which whoever uses it needs too.
    shipped: The adapter belongs on the model that its run started from, which comes with it, in {base}/.

packs:
  pack: Pack for another machine
  inside: "The pack holds:"
  private: It holds your data, so share it only with those who may read that.
  with_data: Include the training data
  download: Download ({size})
  choose: Choose a pack (.zip)
  or_path: "Or type the path of a pack, a run's folder or LLaMA-Factory's output:"
  trust: Trust the pack's code
  unpacking: Unpacking…
  failed: The pack did not arrive. Try again.
  gone: "{path} is gone. Where is it now?"
  relocate: Use this
  parts:
    run: The run {name}, with its settings, logs, sample answers and evaluations
    ancestor: The run {name}, which it builds on
    held_out: The held-out rows of {name}
    baseline_rows: The training rows of {name} as text, which Evaluate's baselines learn from
    checkpoint: The checkpoint of step {name}
    data: Data from {name}
    model: The local model {name}
    code: Code from {name}

doctor:
  open: Doctor
  title: Check this machine
  about: Trains tiny random models, to prove that this machine computes what it should. It takes about two minutes, downloads nothing, and waits for its turn in the queue.
  start: Run the checks
  again: Run again
  close: Close
  copy: Copy the report
  report: Report for a bug
  report_help: "To report a bug, paste this. Secrets, names and home folders are left out."
  proven: Every check that ran holds.
  faulty: Something is wrong.
  unfinished: It stopped before the end.
  nothing_applies: Nothing was checked.
  counts: "Held: {held}. Failed: {failed}. Skipped: {skipped}."
  verdicts:
    held: Holds
    failed: Failed
    skipped: Skipped
    checking: Checking
    not_run: Not run
  checks:
    versions:
      title: Versions
      remedy: Run "pip install -c constraints.txt ." in Tuneboard's folder, to get the tested versions.
    devices:
      title: Devices
      remedy: Install the build of torch that fits this GPU and its driver, from pytorch.org. In a container, pass the GPU in. If only the matrix product is off, unset TORCH_ALLOW_TF32_CUBLAS_OVERRIDE.
    compiler:
      title: Compiler
      remedy: Install a C++ compiler and Python's headers (on Debian and Ubuntu, g++ and python3-dev), and the Triton that came with torch.
    float32:
      title: Training in float32
      remedy: Do not trust this machine's runs. Mend any earlier failure first, then reinstall torch and the GPU's driver. If it still fails, report a bug.
    bfloat16:
      title: Training in bfloat16
      remedy: Train with bf16 false, and report a bug.
    float16:
      title: Training in float16
      remedy: Train with fp16 false, and report a bug.
    qlora:
      title: QLoRA
      remedy: Run python -m bitsandbytes, which says whether its build fits this GPU. Until this holds, leave quantization_bit empty.
    fast_path:
      title: The fast path
      remedy: Train with fast_path false, and report a bug.
    checkpointed:
      title: Gradient checkpointing
      remedy: Train with fast_path false, or with gradient_checkpointing false, and report a bug.
    compiled:
      title: The fast path, compiled
      remedy: Mend the compiler if that failed too. Until this holds, train with torch_compile false, which is slower and learns the same.
    compiled_checkpointed:
      title: Compiled and checkpointed
      remedy: With gradient checkpointing, train with torch_compile false, which learns the same, and report a bug.
    cuda_graphs:
      title: CUDA graphs
      remedy: Train with cuda_graphs false, which is slower and learns the same, and report a bug.
    out_of_memory:
      title: Recovery from out-of-memory
      remedy: Leave room by lowering max_tokens_per_pass, and report a bug.
    resume:
      title: Abort and resume
      remedy: Try a workspace on a local disk, since a run needs file locks and signals. Until this holds, let runs finish unbroken.
    generation:
      title: Generation
      remedy: Do not trust Chat's and Evaluate's answers here. Mend any earlier failure first; else report a bug.
    export:
      title: Export
      remedy: Free some disk space, and mend any earlier failure. Else export the adapter instead, and report a bug.
    two_ranks:
      title: Two GPUs
      remedy: Run it again with NCCL_P2P_DISABLE=1. In a container, give it more shared memory. Until this holds, train on one GPU.

suspects:
  view: Labels
  title: Likely wrong labels
  about: >-
    Each row is read by classifiers that were not trained on it. The rows whose labels they doubt the most are listed,
    each with a suggestion. Nothing changes until you decide.
  start: Find wrong labels
  again: Check again
  download: Download the list
  found: "Likely wrong: {likely_wrong:,} of {checked:,} labels."
  found_none: "None of {checked:,} labels is likely wrong."
  method: "Out of fold, {encoder} and tf-idf agree with {agreement:.0%} of the rows."
  method_tfidf: "Out of fold, tf-idf agrees with {agreement:.0%} of the rows."
  rare_rows: "Rows of labels that are too rare to judge: {rare:,}."
  written: "The list, of {listed:,} {listed:row|rows}, is in {file}"
  how_to_apply: Review it in the dashboard's Data tab, or add apply=true to mend those rows in a new version.
  applied: "Relabelled: {relabelled:,}. Left out: {left_out:,}. Held out, and so unchanged: {likely_wrong_held_out:,}. Train with dataset={entries}"
  outdated: The file or its held-out rows have changed since this check. Check again before you mend rows in bulk.
  bulk: "Mend {count:,} at once"
  bulk_help: >-
    Takes the suggestion where it is sure, and leaves the other rows out. Held-out rows stay as they are, so that scores
    stay honest. Your file is not changed.
  bulk_done: The likely wrong training rows are mended, and your next run trains on the new version.
  undo_bulk: Undo all
  doubtful: These labels may well be right, but the classifiers would choose others.
  row: "Row {row}"
  held_out: held out
  held_out_help: Scores are measured on this row. Go by your own reading, and not by the suggestion.
  rare: Rare label
  no_labels: none
  position: "{first:,}–{last:,} of {count:,} · {decided:,} decided"
  columns:
    row: Row
    text: Text
    given: Label
    suggested: Suggested
    wrong: Chance wrong
  actions:
    accept: Accept
    keep: Keep
    pick: Other…
    leave_out: Leave out
    reopen: Undo
  decisions:
    kept: Kept
    relabelled: Relabelled
    left_out: Left out
  picker:
    title: Choose the label
    find: Find a label
    save: Save
    cancel: Cancel
  changes:
    one: "Label of row {row}"
    bulk: "Likely wrong labels: {count}"
    relabelled: "Its label was {label}"
    by_model: "Relabelled by a model; its label was {label}"
    left_out: "Its label, {label}, is likely wrong"

problems:
  suspects_no_labels:
    cause: The data's answers are not labels, so there are none to check.
    remedy: "If another column has the labels, name it, as in columns: {{prompt: text, response: category}}."
  suspects_all_rare:
    cause: No label has {fewest} different training rows, so none can be checked against its other rows.
    remedy: Add rows, or check which column is read as the label.
  suspects_one_label:
    cause: All rows have the same label, so none can stand out.
    remedy: Check which column is read as the label.
  suspects_images:
    cause: The rows have images, and wrong labels are found from text alone.
    remedy: Review the rows in the Data tab instead.
  suspects_without_encoder:
    cause: "Only tf-idf was used, which finds fewer wrong labels, since {model} could not be loaded. {reason}"
    remedy: Check again with a network, or set encoder to the folder of a sentence encoder.
  suspects_sampled:
    cause: "A random {rows} of the {total} rows were checked."
    remedy: To check more, which takes longer, run tuneboard suspects with a higher max_checked_rows.
  suspects_weak:
    cause: >-
      The classifiers agree with {agreement} of the labels, and the commonest label alone with {commonest}. So wrong
      labels may have gone unnoticed.
    remedy: Check that the text column has what the label depends on. More rows, or a larger encoder, may help too.
  suspects_pick_one:
    cause: Each row of this data has one label.
    remedy: Choose one from the list.
  suspects_not_editable:
    cause: "The cells of row {row} of {file} cannot be given these labels here."
    remedy: Correct the row under Rows, or leave it out.
  suspects_list_changed:
    cause: The list or its data has changed meanwhile, so nothing was done.
    remedy: Look at the list as it is now.
  # The command line and the dashboard
  usage:
    cause: "The command is not right: {reason}."
    remedy: See {command} --help.
  bad_override:
    cause: '"{argument}" is not an option and a value.'
    remedy: Write it as key=value, such as learning_rate=1e-4.
  workspace_is_file:
    cause: The workspace cannot be made, because {path} is a file.
    remedy: Give a folder with --workspace or TUNEBOARD_HOME.
  port_unusable:
    cause: "Port {port} cannot be used: {reason}."
    remedy: If a dashboard is already there, open it. Otherwise choose another port with --port.
  allow_missing:
    cause: "{path} is not a folder."
    remedy: Give --allow a folder that exists.

  # Configs
  config_missing:
    cause: There is no config file at {path}.
    remedy: Check the path. A config is a YAML file that names model_name_or_path and dataset.
  config_syntax:
    cause: "The YAML is not valid at line {line}: {reason}."
    remedy: 'Write each option as "key: value", indent with spaces, and put quotes around text with a colon in it.'
  config_not_mapping:
    cause: The YAML does not hold options as keys and values.
    remedy: "Write one option a line, as in dataset: tickets.csv"
  config_repeats_key:
    cause: "{key} is given twice; the second time on line {line}."
    remedy: Keep one of them.
  config_nested:
    cause: The value of {key} is nested too deeply.
    remedy: The config is flat; write each option at the start of its own line.
  unknown_key:
    cause: There is no option {key}.
    remedy: Remove it. If it is an argument of TRL's trainer, put it under extra_args.
  unknown_key_near:
    cause: There is no option {key}.
    remedy: Did you mean {nearest}?
  option_required:
    cause: "{label} ({key}) is missing."
    remedy: Every run needs a model and some data.
  prompt_and_history:
    cause: train_on_prompt trains every turn, and mask_history only the last.
    remedy: Turn one off.
  stream_needs_steps:
    cause: A stream has no known length, so epochs cannot be counted.
    remedy: Set max_steps.
  weights_count:
    cause: interleave_probs has {weights} {weights:weight|weights} for {sets} {sets:dataset|datasets}.
    remedy: Give one weight for each entry of dataset.
  weights_unused:
    cause: The concat strategy would ignore interleave_probs.
    remedy: Leave mix_strategy on auto, or remove the weights.
  template_no_slots:
    cause: The row template names no column.
    remedy: "Put a column's name in double braces, as in Question: {{{{text}}}}"
  marker_not_once:
    cause: The response marker {marker} must stand exactly once in the row template.
    remedy: Copy it from the template, where the answer begins.
  pattern_too_slow:
    cause: The pattern {rule} took more than {seconds} seconds on one answer.
    remedy: Simplify it. The usual cause is a repeat inside a repeat, as in (a|aa)+.
  bad_pattern:
    cause: "The rule {rule} is not a valid pattern: {reason}."
    remedy: Correct it, or leave out the slashes to use it as a marker.
  option_too_long:
    cause: "{key} is too long."
    remedy: Shorten it to 100 characters.
  bad_value:
    cause: "{label} ({key}) cannot be {value}."
    remedy: It takes {expects}.
  rate_too_high:
    cause: A learning rate of {rate} will almost surely ruin the model.
    remedy: "Check for a missing minus: 5e-4 is 0.0005."
  no_effect:
    cause: "{key} has no effect, because {other} is {value}."
    remedy: Remove one of the two.
  both_precisions:
    cause: bf16 and fp16 are both on.
    remedy: Turn one off, or leave both on auto.
  full_float16:
    cause: Weights in float16 cannot be trained in full; their updates overflow.
    remedy: Leave dtype on auto, and set fp16 for mixed precision.
  fractional_count:
    cause: val_size is {value}, which is neither a share nor a count.
    remedy: Give a share below 1, such as 0.1, or a whole number of examples.
  bad_run_name:
    cause: The run's name is blank or holds a control character.
    remedy: Use one line of visible text.
  extra_is_option:
    cause: "{key} is one of Tuneboard's own options."
    remedy: Move it out of extra_args.
  extra_is_reserved:
    cause: Tuneboard controls the trainer's {key} itself.
    remedy: Remove it from extra_args. A Hub token belongs in the HF_TOKEN environment variable.
  extra_unknown:
    cause: TRL's trainer has no argument {key}.
    remedy: Did you mean {nearest}?
  trainer_refuses:
    cause: "The trainer refuses these settings: {reason}"
    remedy: Change the setting that it names.

  # Paths
  bad_path:
    cause: That is not a valid path.
    remedy: Use shorter names, without control characters.
  path_outside:
    cause: "{path} is outside the folders that this page may use ({roots})."
    remedy: Use a place in one of them, or restart the dashboard with --allow FOLDER.
  no_permission:
    cause: You have no permission to use {path}.
    remedy: Change its permissions, or choose another place.
  file_in_the_way:
    cause: "{path} is a file, not a folder."
    remedy: Choose a new or empty folder.
  folder_in_use:
    cause: "{path} is not empty, and Tuneboard will not overwrite what is in it."
    remedy: Choose a new or empty folder.
  folder_has_run:
    cause: "{path} already holds a run."
    remedy: Choose another name or folder, resume that run, or set overwrite_output_dir to replace it.
  folder_has_live_run:
    cause: "{path} is in use by a run that is still going."
    remedy: Choose another name or folder, or abort that run first.
  folder_has_input:
    cause: "{path} cannot be replaced, because this run reads {input} from it."
    remedy: Choose another name or folder.
  folder_in_run:
    cause: "{path} is inside the run {run}, and would be deleted or replaced with it."
    remedy: Choose a folder beside that run.
  folder_is_workspaces:
    cause: Tuneboard keeps other things in {path}.
    remedy: Choose a new folder inside it, or elsewhere.
  run_replaced:
    cause: The earlier run in this folder was moved to {path}.
    remedy: Delete it there when you no longer need it.

  # Data
  mend_hub:
    cause: "{name} is on the Hub, and only files on this machine can be edited."
    remedy: Download its Parquet or JSON files, and choose those as the data.
  mend_file_changing:
    cause: "{name} changed while it was being read."
    remedy: Wait until it is saved, and try again.
  mend_not_stored:
    cause: "The rows could not be stored in {path}: {reason}."
    remedy: Free some space there, and try again.
  mend_row_gone:
    cause: "{name} has changed, and no longer has a row that was to be edited. Nothing was edited."
    remedy: Look at the rows as they are now, and edit again.
  mend_edited_meanwhile:
    cause: "Someone has changed {column} meanwhile, to: {value}"
    remedy: Save again to replace that with yours, or cancel to keep it.
  mend_bad_json:
    cause: "{column} is not valid JSON: {reason}."
    remedy: Mend it, and save again.
  newer_version:
    cause: "{name} was edited in the Data tab, and this run does not have all those edits."
    remedy: "For the edited rows, set dataset to {entry}."
  versions_needed:
    cause: "{other} uses a version of this data."
    remedy: Delete it first. If it is an audit or another job, wait until it has ended.
  edits_damaged:
    cause: "{path} is not as Tuneboard wrote it, so the edits of this data cannot be read."
    remedy: Restore it from a backup. Or move its folder out of versions/, to go on without those edits.
  mend_no_rows:
    cause: Every row of {name} is left out.
    remedy: Put some back under Rows in the Data tab.
  version_damaged:
    cause: Line {line} of {file} is not as Tuneboard wrote it.
    remedy: A version's file is not for editing. Download the version from the Data tab, and edit that.
  data_missing:
    cause: There is no file or folder at {path}.
    remedy: Check the path. A Hub id is owner/name; a registered name needs dataset_dir.
  data_missing_near:
    cause: "{name} is not a file, and is not in dataset_info.json."
    remedy: Did you mean {nearest}?
  folder_has_no_data:
    cause: "{path} holds no data files."
    remedy: "These are read, gzipped or not: {formats}"
  files_left_out:
    cause: "Files of the folder that are not read: {count} ({files})."
    remedy: Notes beside tables, other formats and ignored files are left out. Name a file by itself to use it.
  registry_entry:
    cause: The entry {name} of {path} cannot be used.
    remedy: Give it a file_name or an hf_hub_url; columns and tags are mappings.
  hub_set_unknown:
    cause: The data {name} was not found, as a path, a registered name or a dataset on the Hugging Face Hub.
    remedy: Check the spelling. For a private or gated dataset, accept its terms and set HF_TOKEN.
  hub_set_unusable:
    cause: "The Hub dataset {name} cannot be read: {reason}"
    remedy: Name a subset and a split as owner/name:subset@split.
  data_type:
    cause: "{file} is not in a format that Tuneboard reads."
    remedy: "Save it as one of these, gzipped or not: {formats}"
  data_damaged:
    cause: "{file} is cut short, or is not what its extension says ({reason})."
    remedy: Save or download it again.
  row_too_large:
    cause: In {file}, row {row} is longer than the limit of {limit} characters.
    remedy: Split it into several rows; or look for a quote or a bracket there that is never closed.
  workbook_too_large:
    cause: "{file} unpacks to more than the limit of {limit} GiB."
    remedy: Save it as CSV.
  which_sheet:
    cause: "It is not clear which sheet of {file} to read. It has: {sheets}."
    remedy: Choose one of them.
  sheet_missing:
    cause: "{file} has no sheet named {sheet}. It has: {sheets}."
    remedy: Choose one of them.
  which_header:
    cause: It is not clear which row of {file} has the column names.
    remedy: Choose it, as header_row.
  header_row_empty:
    cause: Row {row} of {file} is empty, so it cannot be the header.
    remedy: Choose the row that has the column names, as header_row.
  formulas_not_computed:
    cause: In {file}, the column {column} has formulas that were never computed, first in cell {cell}.
    remedy: Open the workbook in Excel or LibreOffice, recalculate it, and save it.
  rows_hidden:
    cause: "Rows of {file} that are filtered out or hidden, and are not read: {count} ({rows})."
    remedy: To read them too, set read_hidden_rows.
  text_has_tabs:
    cause: Every line of {file} has tabs, but no line looks like a header. It is read as plain text.
    remedy: If it is a table, set header_row.
  password_protected:
    cause: "{file} is protected by a password."
    remedy: Open it, and save a copy without the password.
  pdf_scan:
    cause: "{file} is a scan: its pages are pictures, with no text to read."
    remedy: Add the text with an OCR program, such as OCRmyPDF or Acrobat, or use the document that it was printed from.
  pdf_garbled:
    cause: "The text of {file} would be garbage, because its fonts do not say which characters they show."
    remedy: Export it again from the original document, or read it with an OCR program, as by ocrmypdf --force-ocr.
  pdf_glyphs_left_out:
    cause: "In {file}, a few symbols have no character in their font, and are left out. Pages: {pages}."
    remedy: If they matter, as in formulas, export the PDF again, or use the original document.
  old_word_file:
    cause: "{file} is in Word's old format, .doc, which Tuneboard does not read."
    remedy: Open it in Word or LibreOffice, and save it as .docx.
  embedded_document:
    cause: "{file} embeds another document, whose text is left out."
    remedy: Open it in Word and save it again, which merges the two.
  document_has_no_text:
    cause: "{file} has no text."
    remedy: If it shows pictures of text, use an OCR program. If it is a web page that scripts fill in, print it to PDF.
  document_too_large:
    cause: "{file} holds more than {limit}, which is the limit for it."
    remedy: Split it, or save it as plain text.
  lfs_pointer:
    cause: "{file} is a Git LFS pointer, not the data that it points to."
    remedy: Run git lfs pull in its repository, or download the file itself.
  web_page:
    cause: "{file} is a saved web page (HTML), not a data file."
    remedy: Download the file itself, by the page's Raw or Download link. If a spreadsheet opens it, save it from there as .xlsx.
  zip_unreadable:
    cause: "{file} cannot be unpacked ({reason})."
    remedy: Download or pack it again; or unpack it yourself, and name the folder.
  zip_too_large:
    cause: "{file} would unpack to {size}, which is more than the limit for it of {limit}."
    remedy: Unpack it yourself, and name the folder.
  zip_too_many:
    cause: "{file} holds {count} files, which is more than the limit of {limit}."
    remedy: Unpack it yourself, and name the folder.
  zip_entry_outside:
    cause: "{file} has a link, or a path that leads out of it: {entry}"
    remedy: Pack the files themselves, from within their folder.
  which_encoding:
    cause: "{file} is not in Unicode, and its encoding is not clear."
    remedy: Choose the one in which the text is right. If none is, name it in dataset_encoding, or save the file as UTF-8.
  not_unicode:
    cause: "{file} is not in Unicode, and its encoding is not clear from line {line}."
    remedy: Save it as UTF-8.
  mixed_encodings:
    cause: '{file} is partly in UTF-8, but line {line} is not: "{sample}". Such lines: {count}.'
    remedy: Type those characters again, and save the file as UTF-8. If it was joined from several files, give them apart.
  one_sheet_read:
    cause: Of {file}, only the sheet {sheet} is read; the others have no such columns.
    remedy: To read another, choose it as sheet.
  json_columns_too_large:
    cause: "{file} is a table saved column by column, and is longer than the limit of {limit} characters for that."
    remedy: Save it row by row. In pandas, that is to_json(path, orient="records", lines=True).
  json_several_lists:
    cause: "{file} holds more than one list of rows."
    remedy: Choose the one to read.
  mapping_not_used:
    cause: "{file} lacks the columns that were named, and is read by its own column names."
    remedy: If that is not meant, correct the names.
  fewer_rows:
    cause: "{count} {count:row|rows} of {name} {count:was|were} asked for, and it has {rows}."
    remedy: All are used once. To repeat a dataset, give it a weight in interleave_probs.
  chosen_only:
    cause: "{name} holds preference pairs. The chosen answers are trained, and the rejected ones are not used."
    remedy: To learn from both, choose the stage dpo.
  template_all_trained:
    cause: The row template has no response marker, so prompts are trained as well as answers.
    remedy: Set response_template to the words that come just before the answer.
  marker_unused:
    cause: The response marker has no effect on {name}, whose answers stand apart already.
    remedy: Remove response_template.
  marker_repeats:
    cause: "Texts with the response marker more than once: {count} ({where}). Only what follows the last is trained."
    remedy: Choose a marker that stands once, or write many turns as a conversation.
  placeholders:
    cause: "Examples with {{{{name}}}} or {{{{author}}}}, which would be learnt as they stand: {count} ({where})."
    remedy: Set model_name and model_author.
  unanswered:
    cause: "Conversations whose last turns have no answer, and are left out: {count} ({where})."
    remedy: Add the answers; or, if they are in another column, name it as response in columns.
  format_not_applied:
    cause: In {file}, cell {cell} is read as {value}, without its display format {format}. There may be more such cells.
    remedy: If the model should learn them as they are shown, save the sheet as CSV.
  control_codes:
    cause: "Examples with NUL characters or terminal colour codes: {count} ({where})."
    remedy: Unless the model should learn them, the Data tab's audit strips them, as does tuneboard check --cure control_codes.
  text_beside_call:
    cause: "Examples in which the chat template drops the text beside a tool call: {count} ({where})."
    remedy: Set tools_prompt to hermes or react to train that text too.
  tools_rewritten:
    cause: "The chat template cannot hold the tools or calls of some examples, so they are written as Hermes-style text: {count} ({where})."
    remedy: Prompt the tuned model in the same way; docs/tokens.md shows how. tools_prompt chooses the style.
  reasoning_inline:
    cause: The chat template has no place for reasoning, so it opens the answer, inside <think> tags.
    remedy: Expect those tags in the tuned model's answers.
  reasoning_dropped:
    cause: "Thinking is off, so the reasoning of some examples is left out: {count} ({where})."
    remedy: Set enable_thinking to true to train it too.
  calls_unreadable:
    cause: "The chat template writes tool calls in a form that Tuneboard cannot read back: {count} ({where})."
    remedy: They are trained rightly, but Chat and serve will return them as text. Set tools_prompt to hermes to get tool calls.
  parallel_calls_as_text:
    cause: Some answers call several tools at once, and the chat template takes only one call. So the run writes all tools and calls as Hermes-style text.
    remedy: Nothing needs doing. Chat, serve, Evaluate and exports prompt in the same way.
  tool_not_given:
    cause: tool_choice asks for a tool that is not in tools.
    remedy: Add the tool to tools, or set tool_choice to auto.
  constraint_unsupported:
    cause: "An answer cannot be held to this schema: {reason}."
    remedy: Leave out or simplify that part of the schema.
  constraint_endless:
    cause: No answer of up to {limit} characters was found that fits this schema.
    remedy: Lower its minimum lengths, and let each recursion end.
  schema_too_large:
    cause: The schema has more than {characters} characters, {depth} levels of nesting, or {keys} keys in one object.
    remedy: Ask for less at a time, or put what repeats into $defs.
  schema_too_many_references:
    cause: The schema refers to {count} definitions, which is more than can be compiled safely.
    remedy: Write those in place that are used once, or ask for less at a time.
  schema_missing:
    cause: A response_format of the type json_schema has no json_schema.
    remedy: Give it one, with a name and a schema.
  no_answer_format:
    cause: "{model} has no answer format: it was not trained here on labels or on JSON."
    remedy: Give a json_schema as the response_format.
  top_logprobs_alone:
    cause: top_logprobs needs logprobs.
    remedy: Set logprobs to true.
  call_malformed:
    cause: "The model was made to call a tool, but its call is malformed: {text}"
    remedy: Ask again with a temperature, or train the model on calls of this tool.
  duplicates:
    cause: "Examples that repeat an earlier one exactly: {count} ({where})."
    remedy: Unless they are meant to count more, the Data tab's audit leaves them out, as does tuneboard check --cure duplicates.
  near_duplicates:
    cause: "Examples that nearly repeat another, with the same answer: {count} ({where})."
    remedy: They add little. The Data tab's audit shows them and leaves them out, as does tuneboard check --cure near_duplicates.
  test_overlap:
    cause: "Training examples whose prompt is in the test data: {count} ({where})."
    remedy: Evaluate will skip those test rows. To score on them, the Data tab's audit leaves the examples out of training, as does tuneboard check --cure overlap.
  near_overlap:
    cause: "Training examples that nearly repeat a validation or test row: {count} ({where})."
    remedy: They flatter the score. The Data tab's audit leaves them out of training, as does tuneboard check --cure near_overlap.
  cure_outdated:
    cause: This audit is not of the data's latest version, so nothing was changed.
    remedy: Go to the latest version, and use its audit.
  conflicts:
    cause: "Examples that share their prompt with a different answer: {count} ({where})."
    remedy: Free text may have several good answers. If only one is right, choose it in the Data tab's audit.
  overlap:
    cause: "Validation examples whose prompt is also trained on: {count} ({where})."
    remedy: The validation loss will look better than it is. Validate on other rows, or leave these out of training in the Data tab's audit.
  overlap_left_out:
    cause: "Validation examples that are left out, because their prompt is also trained on: {count} ({where})."
    remedy: To validate on them, the Data tab's audit leaves them out of training, as does tuneboard check --cure overlap.
  stream_withheld:
    cause: "Rows of the stream that were not trained on, because their prompt is a validation row's: {count} ({where})."
    remedy: Nothing needs doing. Training on them would make the validation loss look better than it is.
  corrections_need_run:
    cause: Only the answers of a run that was trained here can be corrected.
    remedy: Choose such a run.
  corrections_need_new_job:
    cause: These rows cannot be corrected, because an earlier release did not keep them.
    remedy: Evaluate or predict again.
  corrections_not_for_stage:
    cause: These rows cannot be corrected here, because a row of the stage {stage} is not a prompt with one right answer.
    remedy: Edit the rows in the Data tab.
  corrections_not_streamed:
    cause: These rows cannot be corrected here, because the run streams its data, and may never reach an added row.
    remedy: Train without streaming.
  correction_empty:
    cause: The answer is empty.
    remedy: Type or pick one.
  correction_not_json:
    cause: This run answers in JSON, and this answer is not JSON of that kind.
    remedy: Check its quotes, commas and brackets.
  correction_unfit:
    cause: "This cannot go into {file}: {reason}."
    remedy: Change the answer, or add the row in the Data tab.
  made_rows:
    cause: "Model-made training examples: {count} of {total}. They are by {teachers}."
    remedy: Read a few of them. A model learns its teacher's mistakes too.
  validation_is_made:
    cause: "The validation examples are model-made: {count}. Scores on them show agreement with the teacher, and not that the answers are right."
    remedy: To measure that, add real rows, or give them as eval_dataset.
  validation_is_reworded:
    cause: "Held-out questions: {count}. Each asks in new words for a fact that is trained in other wordings, so even small data can spare them. Their answers are the teacher's."
    remedy: To test on questions of your own, give them as eval_dataset.
  too_few_wordings:
    cause: Only {held} {held:example is|examples are} held out, not {wanted}. A fact gives at most one of its wordings, and only if it is trained in others that clearly differ.
    remedy: Make the questions with a higher wordings_per_question, or give eval_dataset.
  too_few_real_rows:
    cause: "Nothing is held out. Real rows: {real}, and a split needs {fewest}. Model-made rows never stand in for them."
    remedy: Add real rows, or give eval_dataset. To validate on made rows instead, put yes in the real rows' train_only column.
  real_rows_claimed:
    cause: Only {held} {held:example is|examples are} held out, not {wanted}. The other real rows are pinned to training, or made rows copy them or derive from them.
    remedy: Give eval_dataset, or make the rows again with this val_size.
  moved_left_out:
    cause: "Validation examples that are left out, because they have moved into training: {count} ({where})."
    remedy: Nothing needs doing. They were corrected, or are marked train_only.
  sources_left_out:
    cause: "Validation examples that are left out, because trained rows were made from them: {count} ({where})."
    remedy: To validate on them, make the rows again with this eval_dataset.
  marked_left_out:
    cause: "Validation examples that are left out, because they are model-made or marked train_only: {count} ({where})."
    remedy: Nothing needs doing. The other rows validate.
  made_from_test:
    cause: "Model-made examples that are not trained on, because they derive from a test row: {count} ({where})."
    remedy: Nothing needs doing. Training on them would make the test look better than it is.
  too_few_prompts:
    cause: Only {held} {held:example is|examples are} held out, not {wanted}. Rows with the same prompt stay on one side, and the data has too few different prompts.
    remedy: Add rows with other prompts, or give eval_dataset.
  prompts_trained_before:
    cause: Only {held} {held:example is|examples are} held out, not {wanted}. The model that this run starts from was already trained on the other prompts.
    remedy: Add rows with new prompts, or give eval_dataset.
  trained_prompts_unknown:
    cause: The run {run} kept no record of its prompts, and its data is gone or may have changed. Some rows that count as unseen may have been trained on.
    remedy: To be sure of a score, evaluate on rows that were never in that run's data.
  few_trained:
    cause: Only {share} of the tokens are trained.
    remedy: Check that the right column is the answer. Shorter prompts would train faster.
  no_rule_matched:
    cause: No rule of loss_scale matches any answer.
    remedy: Check the markers' spelling. For tool calls, the react rules need tools_prompt set to react.
  stream_audited:
    cause: The data is streamed, so only the first {rows} rows of each dataset were checked. Validation and samples come from its start, and shuffling is within a buffer.
    remedy: Shuffle a sorted file before you stream it. Later rows that cannot be used are skipped and counted.
  long_refused:
    cause: "Examples over the max sequence length (cutoff_len {cutoff}): {count} ({where})."
    remedy: Raise cutoff_len to {needed}, or set long_examples to truncate or drop.
  not_text:
    cause: "{file} is not a text file."
    remedy: Save it as text in UTF-8. Renaming a workbook or an archive does not convert it.
  bad_encoding:
    cause: "{file} has bytes on line {line} that are not {encoding}."
    remedy: Save it again as UTF-8, or name its encoding in dataset_encoding.
  guessed_encoding:
    cause: '{file} is not in Unicode. It was read as {encoding}, which gives "{sample}".'
    remedy: If that looks wrong, save the file as UTF-8 or name its encoding in dataset_encoding.
  unknown_encoding:
    cause: There is no encoding named {encoding}.
    remedy: Give a name that Python knows, such as cp1250, latin-1 or gbk.
  data_empty:
    cause: "{file} has no examples."
    remedy: A table needs a header and rows beneath it; JSON needs one object for each example.
  data_unreadable:
    cause: "No row of {file} can be read. At row {row}, {reason}."
    remedy: A table needs a header and rows beneath it; JSON needs one object for each example.
  csv_quotes:
    cause: In {file}, a quoted cell that starts in row {row} is not closed properly.
    remedy: Put the whole cell in quotes, and write a quote inside it twice.
  json_syntax:
    cause: "{file} is not valid JSON at line {line}: {reason}."
    remedy: Correct that line.
  column_repeats:
    cause: "{file} has more than one column named {column}."
    remedy: Rename or remove all but one.
  unknown_role:
    cause: '"{role}" is not a role that a column can have.'
    remedy: "The roles are {roles}. The role comes first, as in {{prompt: text}}."
  column_missing:
    cause: '{file} has no column "{column}".'
    remedy: "Its columns are: {found}."
  role_takes_one:
    cause: The role {role} takes one column, not several.
    remedy: "These take a list: {roles}."
  pair_columns_differ:
    cause: The chosen and the rejected answer have different numbers of columns.
    remedy: List the same fields for both, in the same order.
  column_named_twice:
    cause: The list for {role} names a column twice.
    remedy: Name each column once.
  answers_unclear:
    cause: "It is not clear whether {file} has the right answers in one of these columns: {columns}."
    remedy: Choose the column, or say that there is none.
  answers_not_found:
    cause: "No answers were found in {file}, so its rows are not scored. These columns are not used: {columns}."
    remedy: If one of them holds the answers, choose it. With a row template, give it the name of the template's slot.
  prompt_incomplete:
    cause: "It is not clear whether the model needs this part of {file} to answer: {columns}."
    remedy: Choose whether it belongs in the prompt.
  label_ambiguous:
    cause: 'It is not clear what the column label of {file} means. Row {row} has "{label}" there.'
    remedy: Choose one of its readings.
  split_unclear:
    cause: "It is not clear whether this is training data: {files}."
    remedy: Choose what it is for. The option file_splits keeps the answer.
  nothing_to_train_on:
    cause: "All data of {name} is held out or ignored: {files}."
    remedy: Add training data, or choose to train on this.
  held_out_unclear:
    cause: "No file of {name} is clearly for validation or testing. It has: {files}."
    remedy: Name the file to use.
  split_missing:
    cause: "{name} has no {split} split."
    remedy: "It has: {splits}."
  held_out_files_seen:
    cause: "Every prompt of {files} is also in the training data, so a score on it would be false."
    remedy: Leave it out, and other rows are held out instead. Or remove its rows from the training data.
  validates_on_files:
    cause: "Held out, as the validation data: {files}."
    remedy: Set eval_dataset or val_size to validate on other rows, or file_splits to train on these.
  validates_on_sample:
    cause: "Held out, with a random {count} of the rows as the validation data: {files}."
    remedy: To validate on all of them, or on other rows, set eval_dataset.
  files_held_out:
    cause: "Held out, and never trained: {files}."
    remedy: To score a model on the test data, give {name} to Evaluate. To train on them, set file_splits.
  columns_same:
    cause: The column {column} is both the prompt and the answer.
    remedy: Choose two different columns.
  shape_unknown:
    cause: "It is not clear which columns of {file} hold the prompt and the answer. It has: {found}."
    remedy: "Choose them, or write columns: {{prompt: NAME, response: NAME}} in the config; for plain text, {{text: NAME}}."
  shape_ambiguous:
    cause: "{file} can be read in more than one way: {readings}."
    remedy: "Choose the columns, or write columns: {{prompt: NAME, response: NAME}} in the config."
  rows_dropped:
    cause: "{dropped} of {rows} {rows:row|rows} {dropped:is|are} skipped. {reasons}."
    remedy: In the Data tab you can correct them, or leave them out. It lists them all, as does tuneboard check --json.
  too_many_dropped:
    cause: "{dropped} of {rows} {rows:row|rows} cannot be used. {reasons}."
    remedy: Correct them, or raise max_dropped_share to train on the rest.
  tokenizer_unfit:
    cause: "This model cannot read or write {dropped} of {rows} {rows:row|rows}, because its tokenizer lacks {dropped:its|their} characters. {reasons}."
    remedy: Choose another model, such as a multilingual one, or a decoder like Qwen, whose tokenizer has every character.
  nothing_usable:
    cause: "{rows:Not even the|None of the} {rows} {rows:row|rows} can be used. {reasons}."
    remedy: Correct them, and check that the right columns are read.
  cutoff_short:
    cause: With cutoff_len {cutoff}, {count} of {rows} {rows:example|examples} {count:does|do} not fit.
    remedy: Raise cutoff_len to {needed}, which holds them whole, if the model takes that many tokens.
  context_short:
    cause: "{count} of {rows} {rows:example|examples} {count:is|are} longer than the {cutoff} tokens that the model takes. The longest has {needed}."
    remedy: Choose a model with a longer context, set rope_scaling, or shorten them. To train on the rest, set long_examples to drop.
  memory_short:
    cause: "{count} of {rows} {rows:example|examples} {count:is|are} longer than the {cutoff} tokens that this machine's memory should hold. The longest has {needed}."
    remedy: Save memory with LoRA, quantization_bit 4 or a smaller model, or set cutoff_len to {needed} to try all the same. To train on the rest, set long_examples to drop.
  answers_cut:
    cause: "Answers that are truncated at cutoff_len {cutoff}, and so lose the EOS token that teaches the model to stop: {count} ({where})."
    remedy: Raise cutoff_len (the longest has {needed} tokens), or set long_examples to whole.
  cutoff_held:
    cause: cutoff_len {wanted} is more than the model's context length, so {limit} is used.
    remedy: Lower it, set rope_scaling, or choose a model with a longer context.
  validation_takes_all:
    cause: val_size holds out {total:the|all} {total} {total:example|examples}, and would leave none to train on.
    remedy: Lower it, or set it to 0.
  data_read_otherwise:
    cause: This run was begun with an earlier version of Tuneboard, and its data no longer gives the same tokens. Either a file was edited, or this version reads it in another way. The tokens that the run began with are not in the cache.
    remedy: If you edited a file, put the earlier one back. Otherwise resume with the earlier version, or keep what was learnt by starting a new run with {checkpoint} as its model.
  sweep_data_changed:
    cause: "{name} has changed since trial {trial} read it, so later trials could not be compared with the earlier ones."
    remedy: Put the earlier data back and resume the sweep, or start a new sweep.
  data_changed:
    cause: The data, or the model's tokenizer, has changed since this run began.
    remedy: Put the earlier file back and resume, or start a new run.

  # Models
  model_folder_missing:
    cause: There is no folder at {path}.
    remedy: Give the folder that holds the model's config.json, or a Hub id.
  model_unknown:
    cause: The model {model} was not found, as a folder or on the Hugging Face Hub.
    remedy: Check the spelling; a Hub id is owner/name. For a private model, set HF_TOKEN and start Tuneboard again.
  model_gated:
    cause: The model {model} is gated, and you have no access to it.
    remedy: Accept its terms at https://huggingface.co/{model}, then run "hf auth login" or set HF_TOKEN.
  model_no_revision:
    cause: The model {model} has no revision {revision}.
    remedy: Give a branch, tag or commit that it has, or leave model_revision empty.
  model_offline:
    cause: The model {model} is not a folder and is not wholly in the cache, and HF_HUB_OFFLINE is set.
    remedy: Check the spelling, or unset HF_HUB_OFFLINE to download it.
  hub_token_lacks_permission:
    cause: Your fine-grained Hugging Face token is not permitted to read {name}.
    remedy: At https://huggingface.co/settings/tokens, edit the token and give it read access to public gated repositories, or use a token of the type Read. The terms at {url} must be accepted too.
  hub_token_invalid:
    cause: The Hugging Face Hub refused your token for {name}. It is mistyped, expired or revoked.
    remedy: Make a new one at https://huggingface.co/settings/tokens, and run "hf auth login". If HF_TOKEN is set, it comes first, so change it and start Tuneboard again.
  hub_access_not_granted:
    cause: "{name} is gated, and your Hugging Face account has not been granted access."
    remedy: Accept its terms at {url}, as the account that "hf auth whoami" names. If you have, that page says whether its authors have approved you yet.
  hub_forbidden:
    cause: "The Hugging Face Hub refuses to give {name}: {reason}"
    remedy: Open {url} as the token's account. If it opens, check the token's permissions, and any proxy or HF_ENDPOINT.
  hub_rate_limited:
    cause: The Hugging Face Hub has had too many requests from here, and held back {name}.
    remedy: Try again in five minutes. Without a login, everyone at your address shares one limit, so run "hf auth login".
  hub_down:
    cause: "The Hugging Face Hub failed while giving {name}: {reason}"
    remedy: Try again later, and see https://status.huggingface.co. If HF_ENDPOINT is set, the fault may be that server's.
  hub_set_gated:
    cause: The dataset {name} is gated, and you are not logged in to the Hugging Face Hub.
    remedy: Accept its terms at {url}, then run "hf auth login" or set HF_TOKEN.
  hub_set_offline:
    cause: The data {name} is not a path and is not in the cache, and the Hub is switched off.
    remedy: Check the spelling, or unset HF_HUB_OFFLINE and HF_DATASETS_OFFLINE to download it.
  hub_unreachable:
    cause: "The Hugging Face Hub could not be reached for {model}: {reason}"
    remedy: Check the network and try again, or give a folder that holds the model.
  model_no_config:
    cause: "{model} has no readable config.json, so it is not a model that transformers loads."
    remedy: Choose the original model; GGUF files and adapters cannot be trained on.
  model_no_weights:
    cause: "{model} has no weights in safetensors or PyTorch form."
    remedy: Choose the original model, or download it again.
  model_no_tokenizer:
    cause: "{model} has no tokenizer files."
    remedy: Save the model's tokenizer into the same folder.
  model_not_causal:
    cause: "{model} is a {kind} model, which writes no text."
    remedy: To sort texts into labels, train it with the stage classify. Otherwise choose a chat model.
  model_incomplete:
    cause: "{model} lacks {count} of its weights, such as {first}."
    remedy: Download it again, or choose a model that was saved for generating text.
  model_unloadable:
    cause: "{model} could not be loaded: {reason}"
    remedy: Check that its files are whole and that it is a causal language model. The log has more.
  model_needs_code:
    cause: "{model} needs Python code of its own, which would run with your permissions."
    remedy: Read that code, and set trust_remote_code if you trust it.
  remote_code_forbidden:
    cause: This dashboard does not run models' own code, or reward files.
    remedy: Turn trust_remote_code off, use the terminal, or start the dashboard with --allow-remote-code.
  unknown_target:
    cause: The model has no linear layer named {target} that LoRA can train.
    remedy: "Choose among: {known}."
  tokenizer_no_offsets:
    cause: The model has no fast tokenizer, so there are no token offsets by which to tell answers from prompts.
    remedy: Choose a copy of the model that has a tokenizer.json.
  tokenizer_no_end:
    cause: The model's tokenizer has no EOS token, so the model could not learn to stop.
    remedy: Set eos_token in its tokenizer_config.json, or choose another model.
  template_missing:
    cause: There is no template file at {path}.
    remedy: Check the path.
  template_unknown:
    cause: There is no built-in chat template named {name}.
    remedy: Choose among {known}; give a .jinja file; or leave it empty for the model's own.
  template_syntax:
    cause: "The chat template is not valid Jinja at line {line}: {reason}"
    remedy: Correct that line.
  end_token_trained:
    cause: The model has never learnt its EOS token {token}, so that token's embedding is trained with the adapter.
    remedy: Export the run before you serve it; some servers do not load such adapters.
  base_file_changed:
    cause: "The model in {model} is no longer the one that this run was trained on: in {file}, {key} has changed."
    remedy: Put the earlier file back, or start a new run. For a Hub model, delete its cached copy, and it is downloaded again.
  base_value_changed:
    cause: "The model in {model} is no longer the one that this run was trained on: in {file}, {key} was {before}, and is now {after}."
    remedy: Put the earlier value back, or start a new run. For a Hub model, delete its cached copy, and it is downloaded again.
  outputs_changed:
    cause: Loaded now, the run's logits differ by {difference} from those that it gave in training, and only {allowed} is allowed.
    remedy: Its files, its base or a library have changed since. Put back the files, or the versions that run.json lists.
  base_changed:
    cause: The weights in {model} are not those that this run's adapter was trained on.
    remedy: Put the earlier weights back, or start a new run.
  no_compiler:
    cause: Training on this GPU needs a C compiler and Python's headers, and one of them is missing.
    remedy: Install them (on Debian and Ubuntu, gcc and python3-dev), and resume.
  template_runs_away:
    cause: The chat template runs for more than {seconds} seconds, nests too deeply, or makes far more text than it is given.
    remedy: Look in it for a huge loop or repeat, or choose another with chat_template.
  template_broken:
    cause: "A plain question and answer cannot be written out: {reason}."
    remedy: Correct the template, or choose another with chat_template.
  template_drops_answer:
    cause: The chat template leaves out the question or the answer.
    remedy: Correct the template, or choose another with chat_template.
  plain_template:
    cause: The model has no chat template, so a plain one is used and saved with the result.
    remedy: Prompt the result through apply_chat_template. chat_template chooses another.
  system_shared:
    cause: "All conversations have one system prompt, so it becomes the run's: “{system}”"
    remedy: Nothing needs doing. Chat, serve, Evaluate and exports use it wherever a conversation has none.
  system_in_user:
    cause: The model's chat template has no place for a system prompt, so it opens the first user message.
    remedy: Put it there too when you use the model. Tuneboard's chat and exports do.

  # Runs
  not_a_run:
    cause: "{path} is not the folder of a Tuneboard training run."
    remedy: See tuneboard runs.
  run_unknown:
    cause: There is no run {run} in the workspace {workspace}.
    remedy: See tuneboard runs, or give the path of the run's folder.
  run_unknown_near:
    cause: There is no run {run}.
    remedy: Did you mean {nearest}?
  run_ambiguous:
    cause: Several runs are named {run}.
    remedy: "Give the folder of one: {paths}"
  not_running:
    cause: "{run} is not running; its state is {state}."
    remedy: There is nothing to abort.
  still_running:
    cause: "{run}, or an export of it, is still running."
    remedy: Wait for it, or abort it first.
  already_finished:
    cause: "{run} has already finished."
    remedy: To train for longer, clone it and raise the epochs.
  other_host:
    cause: "{run} is running on {host}."
    remedy: Abort it from that machine.
  record_restored:
    cause: "{path} {damage}. Its last good copy is used."
    remedy: Nothing needs doing. At the next change the damaged file is kept beside it, with damaged- before its name.
  record_rebuilt:
    cause: "{path} {damage}. It was rebuilt from what is left of it and from the other files."
    remedy: Notes and warnings may be lost, and a change to the base model since training may go unnoticed. At the next change the damaged file is kept beside it, with damaged- before its name.
  record_lost:
    cause: "{path} {damage}. The other files are not enough to rebuild it."
    remedy: Mend the file or restore it from a backup; or delete this, and start it again.
  folder_read_only:
    cause: "{path} is read-only."
    remedy: Runs there can be listed, shown, chatted with and exported to another folder. For the rest, make it writable, or work on a copy.
  best_trial_deleted:
    cause: The best trial, {name}, has been deleted. It scored {score}.
    remedy: The leaderboard keeps its values, so it can be trained again.
  newer_format:
    cause: "{run} was made by a newer Tuneboard."
    remedy: Upgrade Tuneboard.
  interrupted:
    cause: The run's processes vanished. The machine probably restarted, or they were killed.
    remedy: Resume goes on from the last checkpoint.
  worker_killed:
    cause: The worker was killed (SIGKILL). Most often the system does that when it runs out of memory (OOM).
    remedy: Close other programs and resume. If it happens again, use a smaller model or a lower cutoff_len.
  worker_crashed:
    cause: The worker crashed ({signal}).
    remedy: Resume goes on from the last checkpoint. If it crashes again, the log may name the library.
  worker_exited:
    cause: The worker ended with status {status}, without saying why.
    remedy: See the end of the log.
  out_of_memory:
    cause: The run ran out of memory (OOM).
    remedy: Close other programs and resume; or use LoRA, quantization_bit 4 or a smaller model.
  example_too_large:
    cause: One example of {tokens} tokens does not fit in memory (OOM), even alone and with gradient checkpointing in every layer.
    remedy: Lower cutoff_len, close other programs, or use LoRA, quantization_bit 4 or a smaller model.
  fast_path_unsupported:
    cause: "The fast path does not run this model ({reason})."
    remedy: The run uses the stock path, which is slower and learns the same.
  fast_path_leaks:
    cause: In this model, examples that share a micro-batch would attend to each other.
    remedy: The run uses the stock path, which is slower and keeps them apart.
  fast_path_differs:
    cause: On a small batch the fast path differed from the stock one. The relative difference was {loss} in the loss and {gradient} in the gradient.
    remedy: The run uses the stock path, which is slower.
  fast_path_failed:
    cause: "The fast path failed during the run ({reason})."
    remedy: The step was done again on the stock path, and the run goes on there. It is slower and learns the same.
  vllm_failed:
    cause: "vLLM is not used ({reason})."
    remedy: Tuneboard's own engine generates instead. To skip vLLM from the start, set TUNEBOARD_VLLM=0.
  fast_path_restart:
    cause: "The fast path failed during the run ({reason})."
    remedy: "The run goes on from its last checkpoint on the stock path, which is slower and learns the same. On several machines, resume it yourself."
  fast_path_bypassed:
    cause: "{key} in extra_args needs TRL's own computation."
    remedy: The run uses the stock path, which is slower.
  no_cuda_graphs:
    cause: "CUDA graphs are not used ({reason})."
    remedy: The run goes on without them, which is slower and learns the same.
  shift_attn_needs_fast_path:
    cause: Shifted sparse attention needs the fast path, which this model, its data or an option rules out.
    remedy: Turn off shift_attn. Or keep fast_path on and flash_attn at auto, and use no images, sharded weights, device_map, NEFTune, prompt tuning or dynamic RoPE.
  shift_attn_dropped:
    cause: The run has left the fast path, and the stock path has no shifted sparse attention.
    remedy: It goes on with full attention, which is exact and takes longer.
  not_compiled:
    cause: "The model could not be compiled. {reason}"
    remedy: The run goes on uncompiled, which is slower and learns the same.
  extra_missing:
    cause: This needs {package}, which is not installed.
    remedy: "Install it with: pip install 'tuneboard[{extra}]'"
  disk_full:
    cause: The disk is full.
    remedy: Free some space, then resume or try again. Checkpoints that were already saved are whole.
  disk_too_small:
    cause: The disk is too full for this run. Its checkpoints and its result need {needed} GiB, and {free} GiB is free.
    remedy: Free some space and resume; or lower save_total_limit, or set output_dir to another disk.
  float16_left:
    cause: This model's activations overflow float16, which ends at 65,504.
    remedy: It is computed in {dtype} instead, which is slower on a GPU without bfloat16.
  float16_overflows:
    cause: "{key} asks for float16, and this model's activations overflow it: they pass 65,504."
    remedy: Leave {key} on auto, and the run chooses a precision that works.
  float16_overflowed_step:
    cause: "At step {step}, the model's numbers overflowed float16, which ends at 65,504."
    remedy: Start again with fp16 off and no dtype in float16. Only if that fails too is the learning rate too high. Checkpoints from before that step are kept.
  float16_overflowed_answer:
    cause: The model overflowed float16 in the middle of this answer.
    remedy: Ask again. It is computed in a wider dtype from now on.
  engine_failed:
    cause: "Continuous batching does not work with this model ({reason})."
    remedy: It answers through transformers' generate, which is slower and gives the same answers.
  export_overflows:
    cause: This model's activations overflow float16, so an export in it would give wrong answers.
    remedy: Set export_dtype to bfloat16, which is as small, or to float32.
  not_finite:
    cause: "Training diverged at step {step}: the loss or the weights are no longer finite numbers (NaN)."
    remedy: Start again with a learning_rate well below {rate}. Checkpoints from before that step are kept.
  unexpected:
    cause: "Something unexpected went wrong: {error}"
    remedy: The traceback in the log says where. Please report it.
  checkpoint_damaged:
    cause: The checkpoint of step {step} was damaged or half written, so the run went on from before it.
    remedy: Those steps are trained again. What is left of it is in {path}.
  advice_diverging:
    cause: "Training diverges: the {metric} went from {before} at step {step} to {now}."
    remedy: A retry starts a new run at a learning rate of {rate} instead of {old_rate}, on the same rows. This one ends here, and is kept.
  advice_not_finite:
    cause: "Training diverged at step {step}: the loss or the weights are no longer finite numbers (NaN)."
    remedy: A retry starts a new run at a learning rate of {rate} instead of {old_rate}, on the same rows. This one is kept.
  advice_overfitting:
    cause: "The run overfitted: its {metric} went from {before} at step {step} to {now}."
    remedy: Stop here, and make the checkpoint of step {kept} its model. It can still be resumed.
  advice_overfitted:
    cause: "The run overfitted: its {metric} went from {before} at step {step} to {now}."
    remedy: Make the checkpoint of step {kept} its model. The last step's checkpoint stays.
  advice_overfitted_in_use:
    cause: "The run overfitted: its {metric} went from {before} at step {step} to {now}."
    remedy: Its model is the checkpoint of step {kept}, so there is nothing to do.
  advice_overfitted_choose:
    cause: "The run overfitted: its {metric} went from {before} at step {step} to {now}."
    remedy: Its result cannot be replaced. Choose checkpoint {kept} when you evaluate, predict or export.
  advice_overfitted_not_kept:
    cause: "The run overfits: its {metric} went from {before} at step {step} to {now}."
    remedy: No checkpoint from then was kept. Train for fewer epochs, or leave keep_best_checkpoint at auto.
  advice_unconverged:
    cause: "The run has not converged: its {metric} went from {before} at step {step} to {now}, and is still improving."
    remedy: A new run of {length} on the same rows is likely to do better. This one is kept.
  no_such_advice:
    cause: "{run} has no such advice to take now."
    remedy: Look at the run again, since its advice follows its curves.
  result_needed:
    cause: The result of {run} cannot be replaced, since {other} builds on it.
    remedy: Choose checkpoint {step} when you evaluate, predict or export.
  data_changed_since:
    cause: The data of {run} has changed since it was trained, so a new run would hold out other rows.
    remedy: Put the data back as it was. Or clone the run, to train on the data as it is now.
  got_worse:
    cause: The validation loss rose from {first} to {last}, so the model is probably worse than it was.
    remedy: Try a lower learning rate, fewer epochs or more examples.
  overfitted:
    cause: The validation loss was lowest at step {step} ({best}), and ended at {last}, a sign of overfitting.
    remedy: Export a checkpoint near that step, or train for fewer epochs.
  diverged:
    cause: The loss rose from {first} to {last}, so the model is probably worse than it was.
    remedy: Try a lower learning rate.

  # Exports
  needs_run:
    cause: No run is chosen, or it has been deleted.
    remedy: Choose one from the list.
  no_weights_yet:
    cause: "{run} has no result and no checkpoint."
    remedy: Let it train, or resume it.
  no_such_checkpoint:
    cause: There is no whole checkpoint of step {step}.
    remedy: "These steps have one: {steps}"
  checkpoint_gone:
    cause: The checkpoint of step {step} is damaged, or has been removed.
    remedy: Choose another one.
  run_unfinished_best:
    cause: The run has not finished. Its checkpoint of step {step} is used, which validates better than its newest, of step {newest}.
    remedy: For other weights, choose a checkpoint. For the final result, let the run finish first.
  run_unfinished:
    cause: The run has not finished, so its checkpoint of step {step} is used.
    remedy: For the final result, let the run finish first.
  export_unloadable:
    cause: "The exported files cannot be loaded again. {reason}"
    remedy: Nothing was kept. Check the disk and try again.
  export_differs:
    cause: The export's logits differ from the trained model's by {difference}, and only {allowed} is allowed.
    remedy: Nothing was kept. The adapter in the run's folder still works with PEFT.
  export_scores_differ:
    cause: The export's probabilities differ from the trained model's by {difference}, and only {allowed} is allowed.
    remedy: Nothing was kept. Export it in float32, or in another format.
  no_stock_classifier:
    cause: transformers has no sequence classifier of the {kind} architecture that can hold this model.
    remedy: Export it with format=onnx.
  onnx_untraceable:
    cause: "This {kind} model cannot be converted to ONNX: {reason}"
    remedy: Export it in another format.
  classifier_not_for_vllm:
    cause: A classifier's adapter has no form for vLLM.
    remedy: Turn this off, or export it as merged.
  export_is_base:
    cause: The export behaves like the base model, not like the trained one. Merging lost the adapter, probably to rounding.
    remedy: Nothing was kept. The adapter in the run's folder still works with PEFT.
  adapter_idle:
    cause: The adapter changes the logits by no more than rounding may, so the export is hardly different from its base.
    remedy: Train for longer or at a higher learning rate.
  export_gone:
    cause: This export's files are no longer in {path}.
    remedy: Export again.
  export_changed:
    cause: The files in {path} have been changed or replaced since this export wrote them.
    remedy: Export again, into a new folder.
  export_out_of_reach:
    cause: "{path} leads outside the folders that this dashboard may read."
    remedy: Take the files from there, or start the dashboard with --allow and that folder.
  export_promised:
    cause: Another job is about to write to {path}.
    remedy: Choose another folder, or wait for that job.
  export_in_own_folder:
    cause: Tuneboard keeps other things in {path}.
    remedy: Choose a new folder in {exports}, or outside the workspace.
  template_differs_with_tools:
    cause: For a conversation with tools or reasoning, the exported chat template writes another prompt than Chat does.
    remedy: Other conversations are not affected. For these, use tuneboard serve.
  llama_differs_with_tools:
    cause: For a conversation with tools or reasoning, llama.cpp writes another prompt than Chat does.
    remedy: Other conversations are not affected. For these, use tuneboard serve or the merged format.
  ollama_reorders_tools:
    cause: Ollama sorts a tool's parameters and a call's arguments by name, and drops schema keys such as default, before any template sees them.
    remedy: If your tools have several parameters, try them in Ollama, or use llama-server, which keeps them as given.
  ollama_has_no_tools:
    cause: The Modelfile cannot write tools as this chat template does, so Ollama will refuse a request with tools.
    remedy: Use llama-server, which runs the template itself, or train with tools_prompt=hermes.
  export_prompt_differs:
    cause: The exported tokenizer makes other tokens of a question than training did.
    remedy: Nothing was kept. Please report it, with the model's name.
  no_adapter:
    cause: This run trained the model's own weights, so it has no adapter.
    remedy: Export it as merged or as GGUF.
  vllm_takes_no_rows:
    cause: This adapter changes the embedding of a token that the base already has, which vLLM's form has no place for.
    remedy: Export it as merged, which vLLM loads as it is.
  no_quantizer:
    cause: The type {type} needs llama.cpp's llama-quantize, which is not on the PATH.
    remedy: Install llama.cpp, or choose f16 or q8_0.
  gguf_needs_converter:
    cause: Tuneboard's own GGUF writer does not know {what}.
    remedy: Set {variable} to the path of llama.cpp's convert_hf_to_gguf.py before you start Tuneboard, or export as merged.
  gguf_unverifiable:
    cause: Only llama.cpp can verify this model's GGUF, and its llama-server is not on the PATH.
    remedy: Run conda install -c conda-forge llama.cpp, or brew install llama.cpp, and export again.
  gguf_not_loaded:
    cause: llama-server could not load the GGUF. Its output is in the job's running_log.txt. Nothing was kept.
    remedy: Update llama.cpp to b9222 or later, free some memory, or export as merged.
  gguf_context_too_short:
    cause: llama.cpp runs this model on at most {length} tokens, and the run's examples are longer.
    remedy: Export it as merged.
  gguf_trained_on_images:
    cause: This run was trained on images, and a GGUF export holds only the language model.
    remedy: Export it as merged or as an adapter, which keep the vision tower.
  gguf_text_only:
    cause: The GGUF holds only the language model. It takes no images or audio, even if this run or an earlier one trained on them.
    remedy: To keep those, export as merged or as an adapter.
  ollama_other_rope:
    cause: Ollama computes Qwen3's YaRN otherwise than training did, so it may answer worse.
    remedy: Use llama-server, which computes it as training did.
  ollama_own_prompt:
    cause: For this architecture, Ollama ignores the Modelfile's template and writes a prompt of its own, which differs from that of training.
    remedy: Use llama-server, which runs the template itself. In Ollama, turn think off unless the model was trained to reason, and try your own questions.
  program_failed:
    cause: "{program} failed."
    remedy: Its output is in the job's running_log.txt. Nothing was kept.
  llama_tokens_differ:
    cause: llama.cpp makes other tokens of a test conversation than transformers does, so it may answer worse.
    remedy: Try the file on your own questions, or serve the merged format instead.
  llama_answer_differs:
    cause: "llama.cpp answers {theirs!r} where transformers answers {ours!r}."
    remedy: Rounding can tip a close choice, more often in small types. If the answer is much worse, export as f16.
  modelfile_differs:
    cause: The chat template does more than put fixed words around each message, which the Modelfile cannot follow.
    remedy: Ollama's prompt is right for a lone question, and may differ with a system prompt or in later turns. llama-server uses the template itself.
  bad_repository:
    cause: "{repository} is not a valid name for a repository."
    remedy: Write it as owner/name, with letters, digits, dots, dashes and underscores.
  no_token:
    cause: Pushing needs a Hugging Face token, and there is none.
    remedy: Run hf auth login, or set HF_TOKEN before you start Tuneboard. The token needs write access.
  repository_public:
    cause: "{repository} exists and is public, so what is pushed there would not be private."
    remedy: Choose another name, or turn hub_private_repo off.
  push_refused:
    cause: "The repository could not be made: {reason}"
    remedy: Check the network, the owner's name, and that the token has write access.
  push_failed:
    cause: "The export is whole, in {path}, but pushing it failed: {reason}"
    remedy: Push that folder with hf upload, or export again.
  needs_validation:
    cause: "{key} has no effect, as this run has no validation data."
    remedy: Set val_size or eval_dataset.
  best_lost:
    cause: The best checkpoint, of step {step}, is damaged or has been removed.
    remedy: The run's result is its last step instead.
  against_itself:
    cause: "{name} cannot be compared with itself."
    remedy: Name another run, one of its checkpoints, or a model.
  against_other_kind:
    cause: "{name} and {other} give different kinds of output, so one measure cannot score both."
    remedy: Compare a reward model with a reward model, and other runs with a run or model that answers. For an exported classifier, name its run.
  against_other_template:
    cause: "{name} and {other} were trained with different row templates, so it cannot be told which rows both have not seen."
    remedy: Evaluate each on the same new file, and compare the two runs in the Runs tab.
  against_other_layout:
    cause: "{other} was trained on prompts that were joined from other columns. It is asked here as {name} is, and rows that it has seen may go unnoticed."
    remedy: For a fair figure, also evaluate each on the same new file.
  against_reads_nothing:
    cause: "{other} can read none of these rows."
    remedy: Compare on rows that fit in its context, and that have no images if it takes none.
  nothing_held_out:
    cause: "{name} has no held-out rows to be evaluated on."
    remedy: Name a file of examples that it was not trained on, as eval_dataset.
  held_out_changed:
    cause: This run did not keep its held-out rows. Its data has changed, or is read in another way now, so they cannot be found again.
    remedy: Restore the data, or name a file of other examples as eval_dataset.
  nothing_to_evaluate:
    cause: None of the rows can be used.
    remedy: The warning says why.
  loss_cut:
    cause: "Rows whose loss covers only their first {cutoff} tokens: {count}."
    remedy: The other scores compare with the whole reference.
  seen_in_training:
    cause: "{count} of the {rows} {rows:prompt|prompts} {count:was|were} also in the training data."
    remedy: The tuned model's scores flatter it. Evaluate on rows that it has not seen.
  loss_not_finite:
    cause: A model's loss is not a finite number (NaN or inf).
    remedy: Its weights are damaged, or overflow in float16. Try another checkpoint.
  measure_worse:
    cause: "{measure} got worse, from {base} to {tuned}."
    remedy: Look at the answers before you rely on the verdict.
  forgetting:
    cause: The loss on general text rose from {base} to {tuned}, so the model has lost some skill outside its task (catastrophic forgetting).
    remedy: If it needs that skill, mix general examples into the data, or lower the learning rate or the epochs.
  text_unusable:
    cause: "The text at index {index} cannot be classified: {reason}."
    remedy: Leave it out, or send a text in its place.
  bad_conversation:
    cause: "The conversation cannot be answered: {reason}."
    remedy: Send messages with a role and text each, one of them the user's.
  conversation_too_long:
    cause: The conversation has {tokens} tokens, and the model's context length is {limit}.
    remedy: Start a new one, or shorten it.
  chat_idle:
    cause: The models were unloaded after {minutes} {minutes:minute|minutes} without a message, to free their memory.
    remedy: Your next message loads them again.
  chat_busy:
    cause: "{name} is answering in another tab."
    remedy: Try again once it has finished. A message waits for its turn by itself.
  chat_unloaded:
    cause: The models are not loaded.
    remedy: Send the message again.
  serve_needs_key:
    cause: On {host}, anyone who can reach this machine could use the model.
    remedy: Set TUNEBOARD_API_KEY, or serve on 127.0.0.1.
  system_has_control_token:
    cause: The run's system prompt has the text of a control token. Training spelt it out, but other programs read it as the token.
    remedy: Use tuneboard serve, which spells it out too, or train again without that text.
  trained_without_chat:
    cause: This run was trained on rows in a form of their own, which the chat template does not write.
    remedy: The model may answer badly in a chat. Give it plain text in the form of those rows, or set chat_template to match.
  pissa_conflict:
    cause: PiSSA changes the base's weights, so it cannot be combined with {key}.
    remedy: Turn one of the two off.
  low_rank_optimizer:
    cause: "{optim} saves memory on a model's own weights, and an adapter trains none of those."
    remedy: Set finetuning_type to full or freeze, or choose another optimizer.
  no_linear_layers:
    cause: "{optim} works on linear layers, and none of the trained ones is of that class."
    remedy: Choose another optimizer.
  prompt_adds_no_tokens:
    cause: Prompt tuning cannot learn the embeddings of added tokens.
    remedy: Remove add_special_tokens, or use LoRA.
  nothing_unfrozen:
    cause: With no layers and no additional_target, nothing would be trained.
    remedy: Set freeze_trainable_layers to 1 or more.
  too_many_layers:
    cause: "{count} layers are to be trained, and the model has {layers}."
    remedy: Lower freeze_trainable_layers, or train in full.
  tuner_refuses:
    cause: "This method does not work on this model: {reason}"
    remedy: Change the method or its settings.
  end_token_stays:
    cause: The model has never learnt its EOS token {token}, and a soft prompt cannot teach it, so answers may not stop.
    remedy: Use LoRA, or start from a chat model.
  prompt_cannot_merge:
    cause: A soft prompt cannot be merged into a model's weights.
    remedy: Export it as an adapter.
  vllm_takes_lora:
    cause: vLLM's form holds plain LoRA matrices only, and this adapter has more.
    remedy: Export it as merged, or as an adapter for PEFT.
  model_quantized:
    cause: "{model} is quantized with {method}, on which no adapter can be trained here."
    remedy: Choose the original model, and set quantization_bit to save memory.
  model_is_adapter:
    cause: "{path} holds an adapter that does not name its base model."
    remedy: Name the base as the model, and this folder as adapter_name_or_path.
  ppo_gone:
    cause: TRL, which Tuneboard trains with, has dropped PPO.
    remedy: Use the stage grpo or rloo. Both take a reward_model, and need no value model.
  kto_needs_batch:
    cause: KTO estimates its KL term from the other answers of a step, and a step has only one.
    remedy: Raise the batch size to 2 or more; 8 is better.
  prompt_not_online:
    cause: A soft prompt does not work with {stage}, whose padding would come between it and the question.
    remedy: Use LoRA.
  reward_needs_consent:
    cause: The reward file {path} is Python code, which would run with your permissions.
    remedy: If you trust it, turn on trust_remote_code.
  file_missing:
    cause: There is no file {path}.
    remedy: Check the path.
  unknown_reward:
    cause: reward_weights names {name}, which is not one of this run's rewards.
    remedy: "Use any of: {known}."
  no_reward_function:
    cause: The reward file defines no function that has reward in its name and takes completions.
    remedy: "Define one, such as: def reward(completions, references): return [...]"
  bad_rewards:
    cause: "{name} did not return {count} finite {count:number|numbers}, one for each answer."
    remedy: Return a list with a number, or None, for each of the completions.
  reward_fails:
    cause: "{name} failed at line {line}: {reason}"
    remedy: Fix the reward file. Resume takes the fixed one if the run has no checkpoint yet; else Clone the run.
  not_a_reward_model:
    cause: "{name} is not a run of the stage rm."
    remedy: Train one on preference pairs, and give its name or its folder.
  no_signal:
    cause: For {share} of the prompts all completions got the same reward. Their advantage is zero, so nothing is learnt from them.
    remedy: Use a reward that the model sometimes earns, more completions per prompt, or supervised fine-tuning first.
  one_label:
    cause: "Every training row has the label {label}, so there is nothing to tell apart."
    remedy: Add rows with other labels, or pick the column that holds the labels as the response.
  not_labels:
    cause: "The answers are not labels: {rows} rows have {distinct} different ones, and most occur only once, such as {examples}."
    remedy: Pick the column that holds the labels as the response, and give each label several rows. If a cell holds several labels, set label_separator. To learn to write such answers, use the stage sft.
  labels_not_trained:
    cause: "Some validation rows have labels that no training row has: {labels} ({count} in all: {where}). They count as wrong."
    remedy: Add training rows with these labels, or correct their spelling.
  labels_rare:
    cause: "Some labels have fewer than {least} training rows: {labels} ({count} in all)."
    remedy: Add rows for them, or correct them if they are misspelt.
  labels_merged:
    cause: "Some labels differ from another only in case or spacing, and count as that one: {labels}."
    remedy: If they are meant to differ, rename them. Otherwise the Data tab's audit gives each one spelling.
  blank_labels:
    cause: "Rows with a blank answer are taught as having none of the labels ({count} in all: {where})."
    remedy: If they are only not labelled yet, the Data tab's audit leaves them out, as does tuneboard check --cure blank_labels.
  texts_cut:
    cause: "Texts longer than {cutoff} tokens are cut, and only their start is read ({count} in all: {where})."
    remedy: To read all {needed} tokens, raise cutoff_len, or choose a model with a longer context, such as ModernBERT.
  classifier_takes_no_prompt:
    cause: A classifier cannot be trained as a soft prompt.
    remedy: Use the method lora, full or freeze.
  classifier_not_finite:
    cause: The classifier's scores are not numbers. Its weights have diverged, or it overflows in float16.
    remedy: Use an earlier checkpoint, or train again with a lower learning rate or with dtype set to float32.
  classifier_cannot_stream:
    cause: A classifier must know all its labels before it starts, so it cannot train on a stream.
    remedy: Turn streaming off. To train on a part of a large dataset, set max_samples.
  one_verdict:
    cause: All the answers have the same label, and KTO needs good ones and bad ones.
    remedy: Add the other kind; or, for good answers alone, use the stage sft.
  data_not_for_stage:
    cause: "{file} holds {held}, and the stage {stage} needs {needed}."
    remedy: Choose another stage or file, or say which column is which in columns.
  characters_lost:
    cause: This model's tokenizer loses a few characters of {count} {count:example|examples}, such as an emoji in a prompt or a line break in an answer ({where}).
    remedy: It will neither read nor write those. Choose another model if they matter.
  processor_differs:
    cause: This model's processor does not put an image's tokens where its placeholder stands, so they cannot be labelled.
    remedy: Choose another vision model.
  no_tiles:
    cause: The processor of {model} has no do_image_splitting.
    remedy: Leave it at auto, and lower image_max_pixels for fewer tokens.
  hqq_on_one_device:
    cause: A model that is quantized with HQQ cannot be split over devices.
    remedy: Leave device_map out, or use the quantization_method bnb.
  only_eight_bits:
    cause: "{method} can be trained through in 8 bits only."
    remedy: Set quantization_bit to 8, or use the quantization_method bnb.
  needs_cuda:
    cause: "{key} {value} needs an NVIDIA GPU, and this run has none."
    remedy: Leave that option out, or use another machine.
  no_rope:
    cause: A {kind} model has no rotary position embeddings (RoPE) to scale.
    remedy: Leave rope_scaling out.
  rope_scaled:
    cause: This model already has {kind} RoPE scaling, to {limit} tokens.
    remedy: Leave rope_scaling out, and keep cutoff_len within that.
  bad_memory_limit:
    cause: max_memory cannot be {size} for the device {device}.
    remedy: "Write a GPU's number or cpu, and a size with its unit, such as {{0: 20GiB}}."
  does_not_fit:
    cause: The model's weights do not fit on the devices, and what is offloaded cannot be trained.
    remedy: Raise max_memory, quantize the base, or choose a smaller model.
  modelscope_refuses:
    cause: "ModelScope did not give {model}: {reason}"
    remedy: Check the id and the revision there. A private model needs MODELSCOPE_API_TOKEN.
  family_not_for_stage:
    cause: "{model} is of the {family} family, which the stage {stage} cannot train."
    remedy: Use the stage {stages}, or a model of another family.
  vision_takes_no_prompt:
    cause: A soft prompt cannot be put before the images of {model}.
    remedy: Use LoRA.
  quantized_needs_adapter:
    cause: "{model} is quantized with {method}, so its own weights cannot be trained."
    remedy: Use LoRA, or choose the original model.
  already_quantized:
    cause: "{model} is quantized with {method}, and {key} needs unquantized weights."
    remedy: Leave {key} out, or choose the original model.
  quantized_cannot_merge:
    cause: The base came quantized with {method}, and merging into it would round the adapter away.
    remedy: Export it as an adapter.
  format_not_for_model:
    cause: The format {format} is not written for a model of the {family} family from the stage {stage}.
    remedy: "Export it in one of these formats: {formats}."
  predict_plain_text:
    cause: "{run} was trained on plain text, so it has no prompts to answer."
    remedy: Choose a run that was trained on prompts and answers, or on labels.
  predict_several_files:
    cause: "{file} holds {count} data files."
    remedy: Predict on one at a time.
  predict_which_column:
    cause: Which column of {file} should the model read?
    remedy: Choose the one that holds texts like those that it was trained on.
  predict_which_columns:
    cause: "The run's prompts are made of the columns {columns}, and it is not clear which those are in {file}."
    remedy: Choose a column for each, in that order. On the command line, that is columns.prompt=[a, b].
  predict_column_lacking:
    cause: "The run's prompts also had {columns}, which {file} lacks."
    remedy: The rows are answered without it. If it has another name here, set the column mapping.
  predict_columns_differ:
    cause: "The run's prompts were made of {trained}, and these are made of {used}."
    remedy: The model has not seen prompts of this form, so check its answers.
  synthesize_no_prompts:
    cause: "{name} has no prompts that a teacher may be shown."
    remedy: For documents, use the recipe documents. For a table, name the prompts' column, as in columns.prompt=NAME.
  synthesize_no_passages:
    cause: "{name} has no passage with enough text to ask about."
    remedy: Choose documents with running text. If its lines are prompts, use the recipe answer.
  synthesize_no_examples:
    cause: "{name} has no row that new ones could be modelled on."
    remedy: Give it some rows of one prompt and its answer, without tools.
  synthesize_all_answered:
    cause: Every row of {name} has an answer already.
    remedy: Use the recipe expand for more rows. Or name a new column for the teacher's answers, as in columns.response=teacher.
  synthesize_images:
    cause: "{name} has images, and a teacher is shown only text."
    remedy: Choose data without images.
  synthesize_row_template:
    cause: A teacher cannot be shown rows through a row template.
    remedy: Leave it out, and name the columns instead, as in columns.prompt=A columns.response=B.
  synthesize_label_unknown:
    cause: No training row of {name} has the label {label}, so there is nothing to model its rows on.
    remedy: Check its spelling, or add a few rows with that label.
  synthesize_bad_schema:
    cause: "The JSON schema cannot be used: {reason}"
    remedy: Correct json_schema. A $ref must point inside it.
  synthesize_schema_type:
    cause: The JSON schema is not that of an object or an array.
    remedy: "Give it type: object. For a choice among words, use labels."
  synthesize_unread_texts:
    cause: "Parts of the documents cannot be read, and get no questions: {count}. The first is page or section {row} of {file}: {reason}."
    remedy: Replace those files, or go on without those parts.
  synthesize_unusable_rows:
    cause: "Rows that cannot be trained on are left out of the output: {count}."
    remedy: The Data tab and tuneboard check list them, each with its reason.
  synthesize_output_exists:
    cause: "{path} exists, or another job is writing it."
    remedy: Choose another name. No file is ever overwritten.
  synthesize_output_appeared:
    cause: Another file has taken the name {path} since the job began.
    remedy: Move that file away, and resume. Every reply is kept.
  synthesize_input_changed:
    cause: "{name} or its test data has changed since the job began."
    remedy: Start a new job. It takes over every reply whose request is still the same.
  synthesize_cap:
    cause: The next request could pass the cap of {cap} tokens. {used} are used, for {made} of {rows} {rows:row|rows}. The whole job was estimated at {tokens}.
    remedy: "Go on with a higher cap: tuneboard resume {job} max_teacher_tokens=N. Any rows so far are in that folder's {file}."
  synthesize_useless:
    cause: "Only {made} of {tried} {tried:row|rows} could be used, so the job has stopped ({reasons}). One of them: {sample}"
    remedy: See {file}. Try a stronger teacher or another instruction, or a higher max_new_tokens if replies are cut off. To go on anyway, resume with min_usable_share=0.
  synthesize_judge_unreliable:
    cause: When the two answers change places, the judge keeps its choice in only {share} of {count} pairs, so its choices are mostly chance.
    remedy: Name a stronger judge_model. Or name a weaker model as rejected_model, which needs no judge.
  synthesize_one_answer:
    cause: "{count} of the {made} made rows have the same answer: {answer}"
    remedy: Read some of them. If they are wrong, use a stronger teacher, or say in the instruction what tells the answers apart.
  resume_cannot_change:
    cause: Resume goes on as the job began, and cannot change {key}.
    remedy: "Start a new job instead. The options that it can change: {keys}."
  predict_output_format:
    cause: "{path} has no extension that can be written."
    remedy: End the name in one of {formats}.
  predict_output_exists:
    cause: "{path} exists, or another prediction is writing it."
    remedy: Choose another name. No file is ever overwritten.
  predict_output_appeared:
    cause: Another file has taken the name {path} since the prediction began.
    remedy: Move that file away, and resume. The answers so far are kept.
  predict_output_in_own:
    cause: Tuneboard keeps other things in {path}.
    remedy: Choose a file in {exports}, or outside the workspace.
  predict_output_gone:
    cause: "{path} is gone, or has been changed since it was written."
    remedy: Predict again.
  predict_over_sheet_limit:
    cause: "Row {row} of {file} does not fit in a workbook, which holds {rows} rows, and {characters} characters in a cell."
    remedy: Write a .csv, .jsonl or .parquet file instead.
  predict_workbook_converted:
    cause: "The new workbook has only the sheet that was read from {file}, with each cell as the text that it shows."
    remedy: To keep the formats and the other sheets, save the file as .xlsx first.
  predict_file_changed:
    cause: "{path} has changed since the prediction began, so the answers may no longer fit its rows."
    remedy: Put the earlier file back and resume, or start a new prediction.
  predict_model_changed:
    cause: The model of {run} has changed since the prediction began.
    remedy: Start a new prediction, so that one model answers all rows.
  predict_answers_cut:
    cause: "Answers that were cut off at max_new_tokens: {count}."
    remedy: Their predictions are incomplete. Predict again with a higher max_new_tokens.
  predict_texts_truncated:
    cause: "Texts that are longer than the classifier reads were labelled by their start alone: {count}, in rows {rows}."
    remedy: Check those rows. To read more, train with a higher cutoff_len, or a model with a longer context, such as ModernBERT.
  scorer_cannot_talk:
    cause: "{run} is a reward model, which scores answers and writes none."
    remedy: Evaluate it, or name it as the reward_model of a grpo or rloo run.
  input_gone:
    cause: The run {run} needs {path}, its {key}, which is not there.
    remedy: "Say where it is now, on the run's page or with: tuneboard relocate {quoted} NEW_PATH"
  relocation_missing:
    cause: There is nothing at {path}.
    remedy: Give the path at which the file or folder is now.
  nothing_to_relocate:
    cause: No stopped run or sweep of this workspace names {path}, or anything under it.
    remedy: Give the path as the run's message gives it. List a run from elsewhere first, with tuneboard open.
  adapted_to_machine:
    cause: "This machine lacks the devices that the run began on, so it goes on with: {changes}."
    remedy: Each step has the same examples as before. The losses may differ in their last digits.
  state_is_sharded:
    cause: The checkpoints of {run} were saved by {kind} for {count} {count:GPU|GPUs}, which this machine lacks.
    remedy: Resume it on such a machine. Here, evaluate or export its checkpoint, or start a new run from that.
  state_not_packed:
    cause: The pack of {run} has its weights but not its optimizer's state, so the run cannot be resumed from it.
    remedy: Evaluate or export its checkpoint, or start a new run from that. To resume, copy the run's whole folder.
  code_withheld:
    cause: "The run {run} came in a pack that asks to run code, and was opened without it: {keys}."
    remedy: To resume it or use that code, open the pack again with --trust-remote-code, if you trust who made it.
  foreign_not_packed:
    cause: The run {run} only stands for LLaMA-Factory's folder {path}.
    remedy: Copy that folder, and open it on the other machine.
  not_in_pack:
    cause: "{path} is not in the pack. It is gone, beyond the page's reach, public, a pickle, or left out as you asked."
    remedy: Bring it to the other machine yourself, and say there where it is, with tuneboard relocate.
  pack_exists:
    cause: "{path} exists already."
    remedy: Name a new file.
  pack_no_space:
    cause: The pack takes {size}, and the disk of {path} has {free} free.
    remedy: Free some space, or use another disk.
  not_a_pack:
    cause: "{file} is not a pack."
    remedy: Make one with tuneboard pack, or on a run's page. A zip of data is a dataset, for the Train tab.
  pack_unzipped:
    cause: "{path} is a pack that has been unzipped."
    remedy: Open the zip file itself, or zip this folder again.
  pack_damaged:
    cause: "The pack {file} is damaged or incomplete ({reason})."
    remedy: Copy or download it again. Nothing was added.
  pack_lacks_file:
    cause: The pack {file} lacks {entry}, or has it in another size than it lists.
    remedy: Pack the run again. Nothing was added.
  pack_newer:
    cause: The pack {file} is in the newer format of Tuneboard {version}.
    remedy: Upgrade Tuneboard here. Nothing was added.
  pack_config:
    cause: "The pack {file}, from Tuneboard {version}, has settings that cannot be used here: {reason}"
    remedy: Open it with that version or a later one. Nothing was added.
  pack_unsafe:
    cause: "The pack {file} holds what no pack may, such as a link, a pickle or a path outside it: {entry}"
    remedy: Ask for one that tuneboard pack has made. Nothing was added.
  pack_too_large:
    cause: The pack {file} would unpack to {count} files of {size}, which is too many, or far more than its own size.
    remedy: Ask for one that tuneboard pack has made. Nothing was added.
  pack_renamed:
    cause: This workspace has the name {name} already, so the opened run is {new}.
    remedy: Rename it, or delete the one that you do not need.
  parent_ended:
    cause: "This run builds on {run}, which has ended without a result: {state}."
    remedy: Resume {run}, and then resume this run. It will wait again.
  parent_deleted:
    cause: This run builds on {run}, which was deleted or replaced before it finished.
    remedy: Clone this run, and choose another model.
  delete_needs_yes:
    cause: There is no terminal in which to ask whether to delete {name}.
    remedy: Add --yes.
  run_not_finished:
    cause: The run {run} has not finished, so it has no result.
    remedy: Resume it, or name one of its checkpoints, such as {path}/checkpoint-10.
  cannot_go_on_from:
    cause: "{run} is a reward model or a soft prompt, and no run can start from those."
    remedy: Start from a LoRA, full or freeze run of another stage.
  not_an_adapter:
    cause: "{name} is neither a LoRA run nor a folder with an adapter_config.json."
    remedy: Name a whole model or a full run as the model instead.
  other_base:
    cause: The run {run} was trained on another model, {base}.
    remedy: Name the run as the model, and leave adapter_name_or_path out.
  adapter_unfit:
    cause: "The adapter does not fit {model}: {reason}"
    remedy: Name the model that it was trained on.
  run_is_anothers:
    cause: "The run {run} belongs to the workspace {workspace}, which still lists it."
    remedy: Delete it there.
  run_needed:
    cause: The run {other} needs the files of {run}.
    remedy: Delete {other} first.
  adapter_needs_rope:
    cause: This adapter was trained with {kind} RoPE scaling to {cutoff} tokens, which its files cannot record.
    remedy: Load the base with the same scaling, or export as merged.
  not_a_vision_model:
    cause: "{key} has no effect, as the model takes no images."
    remedy: Leave it out.
  teacher_missing:
    cause: Distillation needs a teacher.
    remedy: Set teacher_model to a larger model of the same family, or to a run.
  teacher_is_student:
    cause: "{teacher} is both the teacher and the model to train, so there is nothing to learn."
    remedy: Set teacher_model to a larger model of the same family, or to a run.
  teacher_is_remote:
    cause: Training takes no teacher_url. Distillation needs the teacher's probability of every token, which an endpoint does not give.
    remedy: Let that teacher answer your prompts, with tuneboard synthesize and the recipe answer, or Make in the Data tab. Then train on the answers with sft.
  teacher_vocabulary:
    cause: "The tokenizers of {teacher} and the model differ, so their probabilities cannot be compared. Tokens that differ: {count}, such as {token}."
    remedy: Choose a teacher of the model's family. Or let this one answer your prompts, with tuneboard synthesize and the recipe answer, and train on the answers with sft.
  teacher_unfit:
    cause: "{teacher} is an encoder-decoder model or a soft prompt, which cannot be distilled from."
    remedy: Let it answer your prompts, with tuneboard synthesize and the recipe answer, and train on the answers with sft.
  teacher_changed:
    cause: "{teacher} is no longer the teacher that this run was trained with."
    remedy: Put that teacher back, or Clone this run.
  answer_fills_teacher:
    cause: An answer of max_completion_length would leave no room for a prompt in the {limit} tokens of the teacher, {teacher}.
    remedy: Lower max_completion_length.
  reward_model_changed:
    cause: "{run} is no longer the reward model that this run was trained with."
    remedy: Put that run back, or Clone this one.
  quantized_cannot_go_on:
    cause: The base of {run} came quantized with {method}, so its adapter cannot be merged to start from.
    remedy: Train both runs on the original model, with quantization_bit.
  tokenizer_unrelated:
    cause: That tokenizer gives other ids to the tokens that {model} knows.
    remedy: Name one that only adds to the model's own, or leave it out.
  answer_fills_context:
    cause: An answer of max_completion_length would leave no room for a prompt in this model's {limit} tokens.
    remedy: Lower max_completion_length.
  quantized_needs_lora:
    cause: Quantized weights cannot be trained themselves.
    remedy: Use LoRA, or leave quantization_bit out.
  dora_not_in_8_bits:
    cause: DoRA does not work on bitsandbytes' 8-bit weights.
    remedy: Use 4 bits, or turn DoRA off.
  target_is_quantized:
    cause: "{target} is quantized, so it cannot be trained whole."
    remedy: Name only embeddings, norms or the LM head, or leave quantization_bit out.
  projector_takes_no_lora:
    cause: This model's projector has no linear layer for an adapter.
    remedy: Freeze it here and name it in additional_target, which trains it whole.
  no_experts:
    cause: lora_experts has no effect, as the model has no experts.
    remedy: Leave it out.
  experts_take_plain_lora:
    cause: This MoE model's experts take only plain LoRA, without {key}.
    remedy: Leave {key} out, or turn lora_experts off.
  rewards_need_answers:
    cause: "{file} has no answers for the reward to compare with."
    remedy: Add a column of answers, or choose a reward that needs none, such as a pattern or a reward model.
  extra_has_path:
    cause: "{key} has a value that may be a path, which the page cannot check."
    remedy: Leave it out, or start the run from the terminal.
  endpoint_url_bad:
    cause: The endpoint's URL is not a plain http or https address.
    remedy: Give its base URL, such as https://api.openai.com/v1 or http://localhost:8000/v1.
  endpoint_url_secret:
    cause: The endpoint's URL has a login or a query in it, which would be stored with the job.
    remedy: Give the bare URL. If the endpoint wants a key, the next error names the variable for it.
  endpoint_not_named:
    cause: The dashboard was not started with the endpoint {url}.
    remedy: Restart it as `tuneboard ui --endpoint {url}`, or use the terminal.
  endpoint_key_malformed:
    cause: "{variable} holds a space or a character that no key has."
    remedy: Set it to the key alone, without "Bearer".
  endpoint_key_missing:
    cause: "{url} wants a key, and none is set ({reason})."
    remedy: Set {variable} in the environment of the command or the dashboard, and try again.
  endpoint_key_withheld:
    cause: "{url} wants a key ({reason}). OPENAI_API_KEY was not sent, since it may be another service's."
    remedy: If you trust that address, set {variable} to its key, in the environment of the command or the dashboard.
  endpoint_key_wrong:
    cause: "{url} does not accept the key in {variable} ({reason})."
    remedy: Correct it in the environment of the command or the dashboard, and try again.
  endpoint_forbidden:
    cause: "{url} does not let this key use {name} ({reason})."
    remedy: Check the key's permissions with the provider, or choose another model.
  endpoint_model_unknown:
    cause: "{url} has no model named {name} ({reason})."
    remedy: Use a name that {url}/models lists.
  endpoint_not_found:
    cause: "{url} has no /chat/completions ({reason})."
    remedy: Check the base URL. Most end in /v1.
  endpoint_redirects:
    cause: "{url} redirects elsewhere (HTTP {status}). Neither the data nor a key follows a redirect."
    remedy: Name the final address. Often it has https in place of http.
  endpoint_quota:
    cause: "The quota or credit at {url} is used up ({reason})."
    remedy: Add credit with the provider, and then resume.
  endpoint_long_wait:
    cause: "{url} asks for a wait of {minutes} {minutes:minute|minutes} ({reason})."
    remedy: Resume after that.
  endpoint_rate_limited:
    cause: "{url} has turned every request away for minutes ({reason})."
    remedy: Check your rate limits with the provider, and then resume.
  endpoint_unreachable:
    cause: "{url} cannot be reached ({reason})."
    remedy: Check the address and that the server is running, and try again.
  endpoint_failing:
    cause: "The requests to {url} keep failing ({reason})."
    remedy: Check the server, and try again. If it is only slow, raise request_timeout or lower max_concurrency.
  token_cap_reached:
    cause: The cap of {cap} tokens is reached. {used} are used, and the next request may take up to {needed}.
    remedy: Raise {key} to go on.
  judge_not_chosen:
    cause: No judge is chosen.
    remedy: Name a model, or untick "Ask a judge model".
  judge_needs_two:
    cause: A judge compares two models' answers, and {name} has no base that answers.
    remedy: Name another run or model as against, or leave judge_model empty.
  judge_needs_answers:
    cause: A judge compares answers, and this evaluation has none, since it is of plain text or of a reward model.
    remedy: Leave judge_model empty. For a model that writes, a file of prompts would do.
  judge_does_not_decide:
    cause: Where answers can be checked exactly, as labels can, the judge does not decide. Its result only stands beside the verdict.
    remedy: To spend no tokens on it, evaluate without a judge.
  rubric_without_judge:
    cause: The rubric has no effect, since there is no judge.
    remedy: Set judge_model.
  judge_failed:
    cause: "The judge failed. {cause}"
    remedy: The other results are whole. Evaluate again once the judge works, and the answers are reused.
  chat_model_missing:
    cause: "{key} is not set."
    remedy: Name a model or a run here. With an endpoint's URL, name the model that is to answer there.
  chat_model_unknown:
    cause: No run or folder is named {name}.
    remedy: For a model at an endpoint, set {role}_url too. A model on the Hub is named as owner/name.
  chat_model_mute:
    cause: "{name} gives scores or labels, and writes no text."
    remedy: Choose a chat model.
  address_from_page:
    cause: The page cannot name a tracker's address.
    remedy: Set MLFLOW_TRACKING_URI before the dashboard starts, or use the terminal.
  option_forbidden:
    cause: This dashboard does not take {key}, which can start other programs.
    remedy: Leave it out, use the terminal, or start the dashboard with --allow-remote-code.
  bad_rule:
    cause: "The rule {rule} is not an expression: {reason}"
    remedy: Write a comparison, such as eval_loss < 0.5.
  unknown_measure:
    cause: The rule {rule} names {name}, which is not a metric.
    remedy: "Use any of: {known}."
  unknown_operation:
    cause: A controller's operation {operation} is not one that a run can take.
    remedy: "Use any of: {known}."
  bad_controller_file:
    cause: "{path} is not a controller file: {reason}"
    remedy: It needs controller_metrics, and controllers with a name, triggers, a rule and operations each.
  rule_faulty:
    cause: "The rule {rule} could not be computed at step {step}, and was skipped: {reason}"
    remedy: If that is so at every step, it will never fire.
  rule_never_ran:
    cause: The rule {rule} was never tried, since this run has no value for {names}.
    remedy: A rule over validation needs validation data.
  loss_is_no_target:
    cause: A run that learns from rewards has no loss to aim at.
    remedy: "Write a rule instead, such as {{eval_reward > 0.9: stop}}."
  two_strategies:
    cause: "The run asks for more than one multi-GPU strategy: {kinds}."
    remedy: Choose one, in the options and in accelerate's settings.
  deepspeed_overrules:
    cause: DeepSpeed's file sets {key} to {value}, which would overrule the run's own options.
    remedy: Set it to auto there.
  launch_flag_reserved:
    cause: accelerate's setting {key} would change what Tuneboard runs, or how it makes a step.
    remedy: Leave it out.
  slurm_flag_reserved:
    cause: Tuneboard sets sbatch's {key} itself, or it is not a long flag's name.
    remedy: Leave it out.
  uneven_processes:
    cause: "{processes} {processes:process|processes} cannot be divided evenly by {count}, which is {key}."
    remedy: Make num_processes a multiple of it.
  gpus_unmatched:
    cause: gpu_ids names {ids} {ids:GPU|different GPUs} for {processes} {processes:process|processes} on a machine.
    remedy: Name one for each process, or leave num_processes at auto.
  no_such_machine:
    cause: There is no machine {rank} among {machines}.
    remedy: Ranks count from 0. Check num_machines.
  machines_need_meeting:
    cause: Several machines need main_process_ip, and an output_dir that all of them see.
    remedy: Set both, alike on every machine.
  spread_needs_one_process:
    cause: device_map spreads one process over several GPUs, and this run has several processes.
    remedy: Leave out device_map and use fsdp or deepspeed, or set num_processes to 1.
  unknown_preset:
    cause: "{name} is neither a preset nor a .json file."
    remedy: "The presets are: {known}."
  strategy_needs_gpus:
    cause: "{kind} needs two or more processes on GPUs. Without those, accelerate would train another way without a word."
    remedy: Leave it out. DDP and DeepSpeed also run on CPUs.
  strategy_needs_package:
    cause: "{kind} needs the package {package}, which is not installed."
    remedy: Install it as accelerate's documentation says.
  strategy_changed:
    cause: The run asked for {wanted} on {processes} {processes:process|processes}, and accelerate set up {got} on {count}.
    remedy: Check accelerate's settings, and that the devices are there.
  sharing_needs:
    cause: "{key} above 1 works only with {other}."
    remedy: Set {other}, or leave {key} at 1.
  sharing_needs_full_attention:
    cause: Context parallelism needs full attention in every layer, and this model has sliding windows or recurrent layers.
    remedy: Leave cp_size out, or take another model.
  sharing_needs_plain:
    cause: "{key} above 1 works only for a decoder without vision or a soft prompt, in sdpa attention."
    remedy: Leave {key} at 1.
  cannot_be_sharded:
    cause: "{key} {value} needs whole weights, which FSDP and ZeRO-3 do not keep."
    remedy: Use DDP, or the DeepSpeed preset zero2.
  optimizer_needs_matrices:
    cause: "{optim} needs whole matrices, which {kind} flattens or shards."
    remedy: Use AdamW, or DDP.
  settings_unreadable:
    cause: "{path} cannot be read as a mapping of settings: {reason}"
    remedy: Fix the file.
  too_few_gpus:
    cause: "The run asks for GPUs ({wanted}) that this machine does not offer. Its GPUs are: {ids}."
    remedy: Ask for those. To try several processes on a CPU, set use_cpu.
  not_queued:
    cause: "{run} is not waiting in this machine's queue."
    remedy: Only a queued run can be moved.
  nothing_to_save:
    cause: "{run} is not training; its state is {state}."
    remedy: Only a running run can save.
  nothing_to_join:
    cause: No run came to life at {path} in {minutes} {minutes:minute|minutes}.
    remedy: Start or resume it on machine 0, with the same output_dir, on a file system that all machines share.
  auto_resumed:
    cause: "The run resumed by itself ({count} of {limit} times) after this: {cause}"
    remedy: Nothing was lost but the steps since the last checkpoint.
  stalled:
    cause: The run has shown no progress since {time}.
    remedy: It is left running. If it hangs, Abort and then Force stop end it, and Resume goes on from its last checkpoint.
  settings_edited:
    cause: "{file} has been edited, and Resume would ignore that or apply only part of it."
    remedy: "Undo the edit; or Clone the run, in the terminal with: tuneboard train {config} run_name=NEW"
  resume_takes_no_options:
    cause: Resume goes on as the run began, and would ignore {options}.
    remedy: "Clone it instead: tuneboard train {config} {options} run_name=NEW"
  slurm_refuses:
    cause: "{command} failed: {reason}"
    remedy: Check slurm_args, and that Slurm's commands work from this machine.
  rank_died:
    cause: The worker of rank {rank} was killed or crashed, most often by running out of memory (OOM).
    remedy: The log has its signal. Resume goes on from the last checkpoint.
  rank_lost:
    cause: "A worker lost contact with the others: {reason}"
    remedy: Check the other machines and the network. Resume goes on from the last checkpoint.
  accelerate_refuses:
    cause: "accelerate refuses its settings: {reason}"
    remedy: See accelerate launch --help.
  port_busy_for_ranks:
    cause: The port {port} is in use.
    remedy: Choose another main_process_port; on one machine, leave it out.
  tracker_failed:
    cause: "The tracker {name} failed, and gets no more of this run: {reason}"
    remedy: The run goes on, and its own log is whole.
  data_differs_here:
    cause: This machine reads other data than machine 0.
    remedy: Give all machines the same files, at the same paths.
  sharded_cannot_answer:
    cause: A run whose weights or sequences are sharded over its ranks cannot generate answers while it trains.
    remedy: Evaluate its checkpoints instead.
  job_config_missing:
    cause: Neither {inline} nor {file} is set.
    remedy: "Give the config as JSON: in base64 in the first, or in a file that the second names."
  job_config_unreadable:
    cause: "{source} does not give a JSON object: {reason}"
    remedy: Fix it.
  job_key_missing:
    cause: The config has no {key}.
    remedy: Add it.
  job_key_refused:
    cause: Tuneboard cannot honour {key}, and without it the model would learn something else.
    remedy: Leave it out. docs/containers.md lists the keys that work.
  job_tuner_unknown:
    cause: There is no peft_method {method}.
    remedy: "Use any of: {known}."
  job_key_ignored:
    cause: The key {key} is not known, and is ignored.
    remedy: docs/containers.md lists the keys that work.
  job_has_changed:
    cause: "{path} holds a run with another config."
    remedy: Give the new job an output_dir of its own, or set overwrite_output_dir to move that run aside.
  secret_in_settings:
    cause: accelerate's settings hold {key}, which would be stored in the run's folder.
    remedy: Take it out. For AWS, name a profile in the file, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
  sagemaker_needs_login:
    cause: There is no login for AWS.
    remedy: Name a profile in accelerate's file, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
  sagemaker_one_machine:
    cause: On SageMaker a run takes one machine, and starts its own processes there.
    remedy: Set num_machines to 1 and distributed_type to 'NO', and the option num_processes to the machine's GPUs.
  sagemaker_old_image:
    cause: The image that accelerate would choose has a Python before 3.11.
    remedy: Set image_uri in accelerate's file; or py_version, with the pytorch_version and transformers_version of that image.
  sagemaker_cannot_take:
    cause: "{key} does not work on SageMaker."
    remedy: Leave it out. docs/scaling.md says what to do instead.
  sagemaker_cannot_track:
    cause: SageMaker's machine has neither your trackers' stores nor their logins.
    remedy: Use tensorboard, whose files come back with the run.
  sagemaker_cannot_save:
    cause: Save now does not reach a job on SageMaker.
    remedy: It saves every save_steps steps.
  sagemaker_cannot_resume:
    cause: A job on SageMaker cannot go on from a checkpoint that is on this machine.
    remedy: Evaluate or export {path} as it is, or Clone the run.
  sagemaker_refuses:
    cause: "The job could not be submitted to SageMaker: {reason}"
    remedy: Check the login, and the role, region and instance type in accelerate's file.
  sagemaker_unreachable:
    cause: SageMaker could not be asked about the job {job} ({reason}).
    remedy: The run keeps asking. Check the connection and the login.
  sagemaker_not_stopped:
    cause: "The job {job} could not be stopped, and may still be billed: {reason}"
    remedy: Run aws sagemaker stop-training-job --training-job-name {job}
  sagemaker_not_fetched:
    cause: "The run's folder could not be fetched from {address}: {reason}"
    remedy: Resume tries again, and starts no new job.
  sagemaker_ended:
    cause: "SageMaker ended the job {job} before the run had finished: {reason}"
    remedy: The log has the job's output. Its time limit is max_run, under additional_args in accelerate's file.
  sagemaker_read_other_data:
    cause: The data gave other examples on SageMaker than here.
    remedy: Look at the rows that were dropped there, and give an evaluation its own eval_dataset.
  target_promised:
    cause: "{run} is going to write its result to {path}."
    remedy: Choose another folder.
  target_filled:
    cause: Something else has written to {path} since the run began, so the result was not copied there.
    remedy: Empty that folder, and resume the run. Nothing is trained again.
  deepspeed_file_hidden:
    cause: A DeepSpeed file that is named in accelerate's settings would not be kept with the run.
    remedy: Leave out deepspeed_config_file, and name that file in the option deepspeed.

  # Sharing the dashboard, and the API
  host_needs_login:
    cause: The dashboard needs a login to listen on {host}.
    remedy: Add a user with tuneboard user add NAME --users FILE, and start it with --users FILE. For yourself alone, behind a proxy or in a container, give --trusted-host NAME.
  secret_in_reach:
    cause: "{path} lies in a folder that the page can read."
    remedy: Keep it outside the workspace and the folders named with --allow.
  users_unreadable:
    cause: "{path} is not a file of users, or has none."
    remedy: Add one with tuneboard user add NAME --users FILE.
  user_unknown:
    cause: There is no user {name} in {path}.
    remedy: Add them with tuneboard user add.
  bad_user_name:
    cause: That cannot be a user's name.
    remedy: Use up to 64 letters, digits, dots, dashes or @.
  password_too_short:
    cause: The password is too short.
    remedy: Use at least {count} characters.
  passwords_differ:
    cause: The two passwords differ.
    remedy: Try again.
  tls_unusable:
    cause: "The certificate or its key cannot be used: {reason}."
    remedy: Give PEM files to --tls-cert and --tls-key.
  host_needs_tls:
    cause: On {host}, passwords and data would cross the network unencrypted.
    remedy: Give --tls-cert and --tls-key, or name a proxy that speaks HTTPS with --trusted-host. Inside a VPN, --no-tls will do.
  no_tls:
    cause: Passwords and data will cross the network unencrypted.
    remedy: Give --tls-cert and --tls-key, or put the dashboard behind a proxy that speaks HTTPS.
  not_owner:
    cause: This dashboard admits only the account that started it, and cannot tell that this is you.
    remedy: "If it is yours, open the link with a token that it printed when it started; a script sends that token as Authorization: Bearer TOKEN. If not, start your own with tuneboard --port 0, or ask its owner to share it with --users."
  host_not_trusted:
    cause: This dashboard was not told that it is reached as {host}.
    remedy: If that is your proxy, start it with --trusted-host {host}.
  bad_root_path:
    cause: "{path} is not a path that a proxy could serve the dashboard under."
    remedy: Give only the path, such as --root-path /user/ana/proxy/7860.
  bad_trusted_host:
    cause: "{host} is not a host's name."
    remedy: Give the name that stands in the browser's address bar, such as --trusted-host gpu.example.com.
  flags_conflict:
    cause: "{one} and {other} do not go together."
    remedy: Leave one out.
  no_private_folder:
    cause: Tuneboard cannot make its private folder, {path}.
    remedy: Set XDG_STATE_HOME to a folder that this account owns.
  logout_not_stored:
    cause: "A logout holds only until the dashboard is restarted, because {path} cannot be written: {reason}."
    remedy: Let the dashboard's account write to that file's folder, or give the user a new password.
  upload_no_space:
    cause: The disk that holds {path} has no room for this file, so none of it was kept.
    remedy: Free some space there, such as by deleting runs or pruning checkpoints, and upload it again.
  uploads_full:
    cause: With this file, the uploads would take more than {limit} MiB.
    remedy: Delete some from {path}, or raise --max-uploads-total.
  environment_lost:
    cause: The environment variables with which this was queued are gone, so it ran without tokens and keys.
    remedy: If it needs one, such as HF_TOKEN, resume it or start it again from where that is set.
  request_refused:
    cause: Tuneboard answers only its own page, and scripts.
    remedy: Open the address that it printed when it started.
  login_needed:
    cause: This dashboard needs a login.
    remedy: "Log in; or, for the API, send a token from tuneboard user token as Authorization: Bearer TOKEN."
  upload_too_large:
    cause: The request is larger than the limit of {limit} MiB.
    remedy: Put a large file in a folder named with --allow, or raise --max-upload.
  bad_request:
    cause: "The request cannot be answered: {reason}"
    remedy: "See /api/docs. A config is sent as a JSON object, with Content-Type: application/json."
  not_found:
    cause: "{name} was not found."
    remedy: Check the name or the id. An export can be downloaded once it has finished.

  # Scripts and callbacks
  needs_own_processes:
    cause: A run with several processes, DeepSpeed, accelerate's settings or Slurm cannot train inside this process.
    remedy: Pass detach=True.
  callbacks_cannot_travel:
    cause: A detached run has a process of its own, which cannot be handed a Python object.
    remedy: Name each callback as file.py:Class or package.module:Class, and set trust_remote_code.
  callbacks_need_consent:
    cause: The callbacks {names} are code that would run with your permissions.
    remedy: If you trust them, set trust_remote_code.
  bad_callback:
    cause: "{entry} does not name a class."
    remedy: Write it as file.py:Class or package.module:Class.
  not_a_callback:
    cause: "{entry} is not there, or is not a TrainerCallback."
    remedy: Name a subclass of transformers.TrainerCallback.
  callback_fails:
    cause: "The callback {entry} cannot be made: {reason}"
    remedy: It must be importable, and take no arguments.
  callbacks_left_behind:
    cause: "The run began with callbacks that it now goes on without: {names}."
    remedy: If they matter, abort it, and pass them to tuneboard.resume.
  job_not_resumable:
    cause: "{name} is a job of the kind {kind}, which cannot be resumed."
    remedy: Start it again.
  job_aborted:
    cause: The job in {path} was aborted.
    remedy: Start it again.

  # Sweeps and upkeep
  is_a_sweep:
    cause: This config varies options, and so describes many runs.
    remedy: Start it with tuneboard sweep or the API's /sweeps, or remove sweep.
  nothing_to_sweep:
    cause: The config varies no option.
    remedy: "Add a line such as sweep: {{learning_rate: 1e-4..3e-3, lora_rank: [8, 32]}}"
  bad_sweep_values:
    cause: "{key} cannot be varied over {values}."
    remedy: Give a list such as [8, 32]. For a number, a rising range such as 1e-4..3e-3 works too, and may end in log or linear.
  cannot_be_swept:
    cause: "{key} cannot differ between trials."
    remedy: Set it once, outside sweep.
  swept_in_vain:
    cause: "{key} has no effect with these options, so the trials would not differ in it."
    remedy: Take it out of sweep.
  not_in_a_sweep:
    cause: A sweep cannot use {key}.
    remedy: Its trials run through this machine's queue, each into its own folder. Remove the option.
  measure_not_of_stage:
    cause: The stage {stage} has no {measure}.
    remedy: Leave sweep_measure on auto.
  trial_unscored:
    cause: The validation did not give the metric by which trials are ranked. Answers have an accuracy only if they are labels.
    remedy: Choose another sweep_measure, such as eval_exact_match.
  auto_needs_rows:
    cause: "Auto needs at least {fewest} usable rows, to train, choose and test on. The data has {rows}."
    remedy: Add rows, or run tuneboard check to see why some cannot be used. An ordinary run takes fewer.
  auto_needs_real_rows:
    cause: "Auto needs at least {fewest} real rows, to choose and test on. The data has {rows}, and model-made rows never stand in for them."
    remedy: Add real rows, or give both eval_dataset and test_dataset. An ordinary run takes fewer.
  auto_needs_test:
    cause: No test rows could be held out that leave others to train on.
    remedy: Set a smaller test_size, add rows with other prompts, or give test_dataset.
  test_is_training_data:
    cause: The test data has most of the training data's prompts, so it could not show how the model does on new ones.
    remedy: Give other test data, or none. Auto then holds some rows out.
  not_with_auto:
    cause: "{key} cannot be used with auto, which plans its own trials and reads the data whole."
    remedy: Leave it out. To try models of your own, list them in models.
  models_given_twice:
    cause: Both models and model_name_or_path are set.
    remedy: Keep one of them.
  measure_needs_one_model:
    cause: "{measure} depends on the tokenizer, so it cannot rank different models."
    remedy: Leave sweep_measure out, or name one model.
  model_too_large_here:
    cause: It does not fit in this machine's memory.
    remedy: Use a machine with more memory to try it.
  model_not_tried:
    cause: It was not expected to win in the time that was left.
    remedy: Raise time_limit, or name it in models.
  trial_out_of_time:
    cause: Downloading and loading the model took most of the time that was left.
    remedy: Raise time_limit. What has been downloaded is kept for the next time.
  time_limit_passed:
    cause: It took {spent} {spent:minute|minutes}, since {limit} {limit:was|were} too few on this machine to train and test a model.
    remedy: Raise time_limit.
  sweep_needs_validation:
    cause: Trials are ranked on validation data, and there is none.
    remedy: Set the validation size (val_size), or give eval_dataset. Auto holds none out of fewer than 40 examples.
  scores_incomparable:
    cause: With {keys} varied, one trial's {measure} does not mean what another's does.
    remedy: Rank by eval_exact_match or eval_rouge_l on a fixed eval_dataset, or evaluate the trials before you choose.
  name_taken:
    cause: The name {name} is in use.
    remedy: Choose another.
  notes_run_gone:
    cause: The run is no longer in this workspace.
    remedy: Copy the notes if you still need them.
  notes_too_long:
    cause: The notes are too long.
    remedy: Shorten them to {limit} characters.

  # LLaMA-Factory's configs and folders
  keys_unused:
    cause: "These settings are not honoured: {keys}."
    remedy: The run goes on without them. docs/moving.md says what Tuneboard does instead.
  keys_refused:
    cause: Tuneboard cannot honour {keys}, and the result would differ without.
    remedy: Remove what you can do without. docs/moving.md lists the nearest options.
  two_names:
    cause: "{key} and {other} are two names of one option, and their values differ."
    remedy: Keep one of them.
  template_is_own:
    cause: "The template {name} is not used: the model's own chat template is."
    remedy: To use another, set chat_template.
  adapter_is_merged:
    cause: The earlier adapter is merged into the model, and a new one is trained on top.
    remedy: Export the result as a merged model. Set create_new_adapter to silence this.
  trains_nothing:
    cause: do_train is off, so this config trains nothing.
    remedy: To score a model or get its predictions, use Evaluate.
  is_an_export:
    cause: This config has export_dir, so it describes an export.
    remedy: Load it on the Export tab, or run tuneboard export FILE.
  export_names_nothing:
    cause: The config names nothing to export.
    remedy: Give adapter_name_or_path, or a trained folder as model_name_or_path.
  no_bf16_here:
    cause: bf16 was asked for, and this {device} cannot compute in it.
    remedy: The run uses the precision that suits the device. Remove bf16 to silence this.
  not_an_output:
    cause: "{path} is not an output folder of LLaMA-Factory's."
    remedy: Name the folder that holds trainer_log.jsonl, trainer_state.json or adapter_config.json.
  output_damaged:
    cause: "{path} cannot be read ({reason})."
    remedy: Copy it again, or open one of the run's checkpoints.
  output_has_no_weights:
    cause: "{path} holds no weights in safetensors form, so there is only its curve."
    remedy: If the run did not finish, open one of its checkpoint folders.
  output_names_no_base:
    cause: "{path} does not say which model it was trained from."
    remedy: "Name it: tuneboard open FOLDER --base MODEL"
  output_is_pissa:
    cause: The adapter in {path} is for PiSSA's changed base, not for the published one.
    remedy: Open its pissa_converted folder.
  read_only:
    cause: "{run} was trained by another tool, and is only read."
    remedy: To go on from its weights, choose Train further.
