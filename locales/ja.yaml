# Model-made translation of en.yaml, and of the options' labels and help.

groups:
  main: モデル・データ・手法
  stage: ラベル・選好・報酬
  vision: 画像
  data: データセット・検証・長さ
  reading: データの読み込み
  prompting: プロンプトと損失
  lora: 手法の設定
  experts: Mixture of Experts（MoE）
  optimizer: 最適化
  progress: 検証とチェックポイント
  rules: 停止ルールとクラッシュ対策
  sweep: スイープ
  trackers: トラッカー
  model: モデルの取得元
  hardware: 速度・メモリ・精度
  devices: マルチ GPU とクラスター
  output: 名前と出力先
  rows: 対象の行
  files: ファイル
  sampling: サンプリング
  hub: Hub へのプッシュ
  endpoint: エンドポイントへのリクエスト

expects:
  int: 整数
  float: 数値
  bool: true か false
  str: 文字列
  Path: パス
  list: リスト
  dict: マッピング
  gt: "{bound} 超"
  ge: "{bound} 以上"
  lt: "{bound} 未満"
  le: "{bound} 以下"
  and: "かつ "
  or: "、または "

states:
  queued: 待機中
  running: 実行中
  stopping: 停止処理中
  finished: 完了
  aborted: 中止
  failed: 失敗
  interrupted: 中断
  pruned: 早期終了
  deleted: 削除済み
  unreadable: 読み取り不可

phases:
  starting: 起動中
  waiting: デバイスの空き待ち
  endpoint_pause: エンドポイントが混雑しているため待機中
  downloading: モデルをダウンロード中
  tokenizing: データをトークン化中
  uploading: SageMaker にアップロード中
  on_sagemaker: SageMaker で実行中（学習曲線は終了後に表示）
  fetching: SageMaker からランを取得中
  loading: モデルをロード中
  checking: 高速モードを確認中
  compiling: コンパイル中
  capturing: CUDA グラフをキャプチャ中
  trying: 最大のマイクロバッチを試行中
  training: 学習中
  validating: 検証中
  saving: 保存中
  measuring: 学習済みモデルのロジットを記録中
  merging: アダプターをマージ中
  writing: ファイルを書き込み中
  reloading: ディスクから再ロード中
  verifying: ロジットを比較中
  quantizing: 量子化中
  asking_llama: llama.cpp で推論中
  pushing: Hub にプッシュ中
  examining: このマシンを診断中
  answering_base: ベースモデルで推論中
  answering_tuned: 学習済みモデルで推論中
  answering_model: モデルで推論中
  answering_against: 比較対象のモデルで推論中
  answering_commonest: 最頻の回答を集計中
  answering_tfidf: TF-IDF ベースラインを学習中
  answering_few_shot: 例を付けてベースモデルで推論中
  answering_embeddings: ベースモデルで埋め込みを計算中
  scoring: スコアを計算中
  checking_judge: ジャッジを確認中
  judging: ジャッジが判定中
  reading_file: ファイルを読み込み中
  predicting: 予測中
  writing_file: ファイルを書き込み中
  reading_data: データを読み込み中
  synthesizing: 行を生成中
  writing_rows: 行を書き込み中
  reading_labels: ラベルを読み込み中
  embedding: テキストの埋め込みを計算中
  cross_validating: 交差検証中
  writing_suspects: リストを書き込み中

status:
  counted: "{phase} {share:.0%}"
  stopping: "{phase}（この後に停止）"
  step: ステップ {step:,} / {total:,}
  left: 残り {time}
  behind_run: "{run} の完了待ち"
  placed: "{activity}（キューの {place} 番目）"
  in_queue: デバイスの空き待ち（キューの {place} 番目）
  behind: "{jobs} の終了待ち（キューの {place} 番目）"
  for_account: "{name} のアカウントによる開始待ち（キューの {place} 番目）"
  job_of: "{name}（{kind}）"
  in_slurm: Slurm のキューで待機中（ジョブ {job}）
  of_rank: "ランク {rank}: {cause}"

chart:
  step: ステップ
  loss: 学習
  smoothed: 平滑化
  eval_loss: 検証
  eval_exact_match: 完全一致率
  eval_json_valid: JSON 有効率
  eval_rouge_l: ROUGE-L
  eval_bleu: BLEU
  eval_ended: EOS で終了
  learning_rate: 学習率
  grad_norm: 勾配ノルム
  log_scale: 対数軸
  reset_zoom: ズーム解除
  hint: ドラッグで拡大、クリックでそのステップの行を表示
  overlay_hint: "点: 検証、細線: 学習"
  from: 当初 {value}
  at: ステップ {value} 時点
  empty: 曲線は最初のステップから表示されます。
  views:
    reward: 報酬
    loss: 損失
    margin: マージン
    accuracy: 正解率
    completion_length: 回答の長さ
    learning_rate: 学習率
    grad_norm: 勾配ノルム
    scores: スコア

auto:
  cpu: CPU では float32 がデフォルトです。
  cpu_bf16_faster: この CPU で計測したところ、bfloat16 は float32 より速く、損失と勾配も丸め誤差の範囲で一致しました。
  cpu_bf16_no_faster: この CPU で計測したところ、bfloat16 が float32 より明らかに速いとはいえませんでした。
  cpu_bf16_differs: このモデルは、bfloat16 では損失と勾配が float32 と一致しませんでした。
  has_bf16: この GPU は bfloat16 に対応しています。
  no_bf16: この GPU は bfloat16 に対応していません。
  overflows: このモデルは float16 でオーバーフローします。
  full_weights: 16 ビットの重みでは、小さな更新が丸めで失われます。
  small_encoder: 小さなエンコーダーは、全重みを学習するのが最も効果的です。
  batch_by_rows: 行数が多いときは、より高速な大きいバッチを使います。
  by_rows: 行数が少ないほど、多くのエポックが必要です。
  facts_repeated: モデルは、同じ事実を何度も見て初めて思い出せるようになります。
  facts_kept: 検証用の行が問う事実はごく一部か皆無のため、途中のステップでは覚えている事実が少ないおそれがあります。
  label_form: 学習用の回答がこの形式で書かれています。
  by_stage: このステージの標準的な値です。
  balance: 悪い回答の重みの合計を、良い回答と揃えます。
  by_size: "{millions:,.0f}M パラメータでのこの手法に適した値です。"
  mixing: 重み付きのデータセットは比率に合うよう繰り返し、それ以外は連結します。
  twice_rank: アダプターの出力を 2 倍にします。
  curve_start: eval_steps が未設定なら、最初のステップも検証します。
  time_limit: 制限時間のあるランでは、時間を学習に回します。
  eval_cost: 検証時間をラン全体の約 1 割に抑えます。
  by_steps: "{steps:,} ステップのランに適した値です。"
  best_kept: save_steps が未設定なら、ベストのチェックポイントを残します。早期終了する場合や、ベストを最終結果にする場合は必ず残します。
  best_not_kept: keep_best_checkpoint がオフのため、最後のステップを最終結果とします。
  checkpoint_size: アダプターは小さく、モデル全体は大きいためです。
  by_memory: 空き {free:.1f} GiB に対し、ピークは {peak:.1f} GiB の見込みです。最長のサンプルは {longest:,} トークンです。
  compiled_no_faster: コンパイルの効果が確認されているのは CUDA GPU だけです。
  no_graphs_here: CUDA グラフには、FlashAttention に対応した Ampere 以降の GPU が必要です。
  by_duration: コンパイルなしの所要時間は、ごく大まかに {minutes:,.0f} 分の見込みです。
  cutoff: 2048 とモデルのコンテキスト長のうち、小さいほうです。
  fits_data: 2048 から、モデルのコンテキスト長とこのマシンのメモリが許す範囲で、データに合わせます。
  block: cutoff_len が設定されていればその値です。未設定なら、最大シーケンス長の範囲内で、パッキングありは 2048、なしは 4096 です。
  shared_system: 学習データのすべての会話に、このシステムプロンプトがあります。
  has_reasoning: "一部の学習用の回答に推論があります。"
  no_reasoning: "推論を含む学習用の回答はありません。"
  parallel_calls: "複数のツールを同時に呼び出す回答がありますが、チャットテンプレートは呼び出しを 1 つしか扱えません。"
  context_suffices: データがモデル本来のコンテキスト長に収まるため、拡張しません。
  validation: サンプルの 5%（8〜200 件）です。40 件未満の場合や eval_dataset がある場合は取り分けません。

values:
  empty: "空"
  no_response: "応答なし"
  tokenizer_type: "{type} トークナイザー"
  pre_tokenizer: "このトークナイザーの事前分割方式"
  with_rope: "{rope} RoPE を使う {model}"
  with_setting: "{key} がこの値の {model}"
  teacher_not_fast: '教師がセルフチェックに合格しません: {reason}'
  own_logit_scale: ロジットを独自の方法でスケーリングしています
  not_finite_on_fast_path: 損失または勾配が有限の値ではありませんでした
  needs_cuda: CUDA GPU が必要です
  not_with: '{name} とは併用できません'
  waits_for_gpu: モデルがパスの途中で GPU を待ちます
  weights_moved: キャプチャ後に重みがメモリ内で移動しました
  replay_differs: リプレイと eager ステップの間に、損失で {loss}、勾配で {gradient} の差がありました
  attends_by_sequence: この GPU またはこの精度では、アテンションを 1 サンプルずつ計算します

reasons:
  row: '{file} の {rows} 行目'
  rows: '{file} の {rows} 行目'
  counted_one: "{where}: {reason}（1 行）"
  counted: "{where}: {reason}（{count} 行）"
  or_alike: "{reason}、など"
  too_many_cells: 'セルの数がヘッダーより多い（区切り文字を含むセルには引用符が必要）'
  failed_formula: 'セルにエラー {error} が表示されている'
  bad_json: '行が正しい JSON ではない（{reason}）'
  expected_comma: 'カンマか閉じ括弧がない'
  too_deep: '入れ子が深すぎる'
  too_large: 'セルがサイズの上限を超えている'
  not_object: 'JSON オブジェクトではない'
  page_scanned: ページがスキャンか画像で、読み取れるテキストがない
  page_garbled: ページのフォントに文字の対応情報がない
  page_damaged: ページが破損している
  document_scanned: ファイルがスキャンで、読み取れるテキストがない
  document_garbled: ファイルのフォントに文字の対応情報がない
  document_locked: ファイルがパスワードで保護されている
  document_old_word: ファイルが Word の旧形式（.doc）である
  document_empty: ファイルにテキストがない
  document_too_large: ファイルがサイズの上限を超えている
  document_damaged: ファイルが破損しているか、内容が拡張子と一致しない
  no_answer: '回答が空'
  no_prompt: 'プロンプトが空'
  blank_row: 空行か、データの行ではありません
  characters_destroyed: "このモデルのトークナイザーで表現できない文字がある: {characters}"
  late_column: 'ストリームの最初の {rows} 行にない列 {column} がある'
  no_marker: 'テキストに回答マーカーがない'
  late_system: 'システムメッセージが最初のターンより後にある'
  not_messages: '会話がメッセージのリストではない'
  bad_history: '履歴が質問と回答のペアのリストではない'
  unknown_speaker: 'ロール「{speaker}」が system、user、assistant、tool のどれでもない'
  bad_tools: 'ツールが名前付き JSON オブジェクトのリストではない'
  bad_call: 'ツール呼び出しが名前と引数を持つ JSON オブジェクトではない'
  result_without_call: '呼び出しがないまま、ユーザーの後にツールの結果がある'
  bad_weight: 'メッセージの重みが 0 以上の数ではない'
  weights_differ: '連続する 2 つの回答の重みが違う'
  wrong_type: 列 {column} が、column_types で指定された型 {type} ではない
  marked_bad: '回答に「悪い」のラベルが付いている'
  bad_verdict: 'ラベルが true でも false でもない'
  bad_ids: 'input_ids が整数のリストではない'
  bad_labels: 'labels か attention_mask が input_ids と 1 対 1 に対応していない'
  foreign_ids: 'このモデルの語彙（{size}）にないトークン ID がある'
  not_text: 'テキストの場所にリスト、オブジェクト、バイナリデータのいずれかがある'
  unknown_part: 学習に使えない種類「{type}」のコンテンツを含む
  misplaced_part: ロール {role} のメッセージに {type} のパートがある
  part_not_text: テキストしか置けない場所に、種類「{type}」のパートがある
  no_preference: 採用回答とそれ以外の回答が 1 つずつになっていない
  no_branch: current_node からメッセージの分岐をたどれない
  not_annotated: タスクにアノテーションがないか、スキップされている
  annotations_differ: タスクのアノテーションが一致せず、多数派も正解（ground truth）もない
  unknown_annotation: テキストではない種類「{type}」のアノテーションがある
  shortened: Hub のビューアーがセルを途中で切っている（データセット自体の指定が必要）
  not_only_text: '動画、音声、添付ファイルのいずれかを含む'
  model_sees_nothing: '画像を含むが、このモデルはテキストしか扱えない'
  image_online: 画像を含むが、ここでの GRPO、RLOO、蒸留は画像を扱えない
  image_missing: '画像 {image} がない'
  bad_image: '画像 {image} を PNG、JPEG、WebP、GIF、BMP、TIFF のどれとしても読めない'
  image_too_large: 画像 {image} が {pixels} ピクセル、または一辺 {side} ピクセルを超えている（縮小が必要）
  image_shape: モデルのプロセッサーが {width} × {height} ピクセルの画像 {image} を受け付けない（切り抜くか余白を足して正方形に近づける必要がある）
  image_address: '画像が URL で指定されている（取得しないので先にダウンロードが必要）'
  image_outside: '画像ファイルがデータのフォルダーと dataset_dir の外にある'
  image_count: 'テキスト中の画像の印は {marks} 個だが、画像は {images} 枚'
  image_in_answer: '回答の中に画像がある'
  prompts_differ: '採用回答と不採用回答のプロンプトが違う'
  same_answers: '採用回答と不採用回答が同じ'
  no_number: 'final_number 報酬に必要な数が回答にない'
  half_character: '途中で切れた絵文字など、不完全な文字を含む'
  template_refuses: 'チャットテンプレートが受け付けない（{reason}）'
  template_inconsistent: "チャットテンプレートがこの回答を生成プロンプトと異なる形で書き始める。chat_template を別のものにしてください"
  template_drops_message: "チャットテンプレートがテキストの一部を落とす。chat_template を別のものにしてください"
  template_mixes_turns: "チャットテンプレートが質問やツールの結果を生成プロンプトの後に書く。chat_template を別のものにしてください"
  template_forbids_reasoning: "推論があるが、チャットテンプレートのプロンプトにその余地がない。enable_thinking を false にしてください"
  nothing_trained: '学習対象のトークンがない'
  too_long: 'cutoff_len（{cutoff}）より長い'
  over_cutoff: cutoff_len が {cutoff} では足りず、{length} 必要
  beyond_cutoff: '回答が cutoff_len（{cutoff}）より後で始まる'

file_choices:
  sheet: シート {sheet}
  hidden_sheet: シート {sheet}（非表示）
  header_row: "{row} 行目が列名"
  no_header: ヘッダーなし（列名を A、B、… とする）
  read_hidden_rows: 非表示の行も読み込む
  encoding: "{encoding} として読み込む"

app:
  title: Tuneboard
  tabs:
    train: 学習
    data: データ
    runs: ラン一覧
    evaluate: 評価
    predict: 予測
    chat: チャット
    export: エクスポート
  cpu: CPU · {cores} コア · {memory:.0f} GiB
  gpu: "{gpu} · {memory:.0f} GiB"
  offline: ダッシュボードが応答していません。ランは続行され、復旧するとこのページも更新されます。
  login_ended: ログインの有効期限が切れました。ランは続行され、入力内容はこのブラウザーに残ります。
  failed: ダッシュボードがリクエストの処理に失敗しました。原因はそのターミナルに表示されています。
  not_done: 直前の操作は反映されていません。
  language: 言語

login:
  name: ユーザー名
  password: パスワード
  enter: ログイン
  leave: ログアウト（{name}）
  wrong: ユーザー名またはパスワードが違います。
  wait: 試行回数が多すぎます。{seconds} 秒お待ちください。

stages:
  sft: 回答（SFT）
  classify: ラベル（分類器）
  pt: テキスト（事前学習）
  dpo: 選好（DPO）
  kto: 良し悪し（KTO）
  rm: 選好（報酬モデル）
  grpo: 報酬（GRPO）
  rloo: 報酬（RLOO）
  distill: 教師モデル（蒸留）

tuners:
  lora: LoRA
  full: フル
  freeze: フリーズ
  prompt: プロンプト

families:
  decoder: デコーダー
  vision: 視覚言語
  two_part: エンコーダー・デコーダー
  encoder: エンコーダー

train:
  drop: CSV、Excel、JSON、PDF などのファイルをドロップ
  example: デモを試す
  data_placeholder: パスを入力するか、下にファイルをドロップ
  start: 開始
  start_sweep: "{count} トライアルを開始"
  start_note: ページを閉じてもランは続きます。
  plan:
    under_a_minute: 1 分未満
    about: 約 {time}
    between: "{low}〜{time}"
    minutes: "{count} 分"
    hours: "{count} 時間"
    days: "{count} 日"
    bases:
      same_model: このマシンでの、このモデルの過去のランの速度から推定しています。
      other_models: このマシンでのほかのモデルの速度から推定しています。ダウンロード時間は含みません。
      hardware: このマシンのハードウェアからの概算で、ダウンロード時間は含みません。一度学習すると、実測に基づく値になります。
    steps: "{count:,} ステップ"
    about_steps: 約 {count:,} ステップ
    each_trial: 1 トライアルあたり
    rate: 学習率 {rate:g}
    memory: "{peak:.1f} / {available:.0f} GiB"
  auto:
    start: ベストを探す
    help: 制限時間内に適したモデルと設定を試し、単純なベースラインと並べて順位を付けます。設定済みのオプションはそのまま使います。
    limit: ベストのモデルを探す制限時間
    within: "{time}以内"
  task:
    kinds:
      labels: ラベル {labels:,} 種類、{rows} 行。
      multi_label: ラベル {labels:,} 種類（マルチラベル）、{rows} 行。
      json: JSON の回答、{rows} 行。
      tool_calls: ツール呼び出し、{rows} 行。
      free_text: 自由記述の回答、{rows} 行。
      preferences: 採用回答と不採用回答、{rows} 行。
      good_bad: 良い回答と悪い回答、{rows} 行。
      plain_text: プレーンテキスト、{rows} 行。
    multilingual: このテキストには多言語モデルが必要です。
    fitted: これに合うモデルとステージを選びました。
    offers:
      classifier: ラベルの学習は分類器のほうが速く、たいてい精度も上です。
      stage: このデータには別のステージが適しています。
      model: このデータには別のモデルが適しています。
    use: "{choice} を使う"
    use_classifier: "{choice} で分類"
  at_hand:
    title: よく使うオプション
    quantization_bit: QLoRA
    "off": オフ
    bits: "{count} ビット"
  more: 詳細オプション
  find: オプションを検索
  not_found: 該当するオプションはありません。
  none: なし
  verdict:
    title: モデルが学習する内容
    empty: プロンプトと回答のファイルをドロップするか、デモを試してください。最初の行がここに表示されます。
    unread: データを読み込めるようになると、最初の行がここに表示されます。
    rows: "{rows:,} 行"
    one_row: 1 行
    many_rows: "{rows:,} 行以上"
    more_files: ほか {count} 件
    one_more_turn: ほか 1 件のメッセージ
    more_turns: ほか {count} 件のメッセージ
    roles:
      system: システム
      user: プロンプト
      assistant: 回答
      chosen: 採用
      rejected: 不採用
      good: 良い
      bad: 悪い
      reference: 正解
      tool: ツール
      text: テキスト
      label: ラベル
    more_labels: ほか {count:,} 種類のラベル（各 {fewest:,}〜{most:,} 行）
    more_even_labels: ほか {count:,} 種類のラベル（各 {most:,} 行）
    remote: Hub のデータセットは、チェック時または学習時に読み込まれます。
    tokens: トークン ID {count:,} 個
    audit: 「データ」タブで全行をチェック
  memory:
    ram: メモリ
    gpu: GPU メモリ（VRAM）
    needs: 約 {peak:.1f} / {available:.1f} GiB
    basis: 最長で約 {longest:,} トークンのサンプルを想定した推定値です。
    checkpointed: 最長で約 {longest:,} トークンのサンプルと、{layers} 層中 {count} 層の勾配チェックポイントを想定した推定値です。
    too_much: メモリに収まらない見込みです。
    remedies: "次のいずれかなら収まります:"
    smaller: より小さいモデルを選んでください。
  yaml: config.yaml
  yaml_note: ここで編集することも、tuneboard train で実行することもできます。
  load: YAML を読み込む
  save: YAML を保存
  suggested: おすすめのモデル
  models:
    placeholder: モデルを検索するか、パスを入力
    downloaded: ダウンロード済み
    encoder: エンコーダー
    multilingual_encoder: 多言語エンコーダー
    encoder_basis: エンコーダーはチャットモデルより速くラベルを学習します。英語以外のテキストには多言語のものを選んでください。
    gated: 要アクセス申請
    private: 非公開
    size_unknown: サイズ不明
    basis: サイズはパラメータ数です。収まるかどうかは、このマシンでの LoRA を前提とした推定です。
    none: ここで学習できるモデルに一致するものはありません。
    fit:
      fits: 収まる
      slow: 収まるが CPU では低速
      qlora: QLoRA でのみ収まる
      too_large: 大きすぎる
    hub:
      pending: Hugging Face Hub を検索中…
      local: パス、実行、または秘密の値の可能性があるため、Hub では検索しません。
      offline: HF_HUB_OFFLINE が設定されているため、学習できるのはダウンロード済みのモデルだけです。
      rate_limited: Hub への検索が多すぎます。数分後に再試行するか、ID 全体を入力してください。
      unreachable: Hub を検索できませんでした。ID 全体を入力することはできます。
  replaced: 設定を置き換えました。
  step_back: 前の設定に戻す
  messages:
    offline: ダッシュボードが応答していないため、開始できません。復旧するまで、設定はこのタブに保持されます。
    login_ended: ログインの有効期限が切れたため、開始できません。設定はこのタブに保持されます。
    failed: ダッシュボードがこのリクエストの処理に失敗しました。原因はそのターミナルに表示されています。設定はこのタブに保持されます。
    waiting: ダッシュボードの応答を待っています。応答がありしだいランを開きます。
    one_file: ファイルは 1 つずつドロップしてください。複数のファイルやフォルダーは、1 つの zip ファイルにまとめられます。
    not_uploaded: ファイルをアップロードできませんでした。ダッシュボードが復旧したら、もう一度ドロップしてください。
    not_a_config: このファイルは、設定ファイルとしては大きすぎます。
  search:
    at_top: 「{label}」はフォームの上部にあります。
    applies_when: "「{label}」の適用条件: {conditions}。"
    has_value: 「{label}」が {values}
    lacks_value: 「{label}」が {value} 以外
    is_empty: 「{label}」が空欄
    is_on: 「{label}」がオン
    is_off: 「{label}」がオフ
    has_experts: モデルが MoE である
    takes_images: モデルが画像入力に対応

cures:
  titles:
    control_codes: 制御文字
    label_spellings: ラベルの表記ゆれ
    too_long: 長すぎる行
    dropped: スキップされた行
    blank_labels: ラベルのない行
    overlap: テストデータとの重複
    near_overlap: テストデータとほぼ同じ行
    conflicts: 矛盾する回答
    ties: 同数の回答
    duplicates: 重複
    near_duplicates: ほぼ同じ行
  one:
    duplicates: 重複 1 行を除外
    near_duplicates: ほぼ同じ 1 行を除外
    conflicts: 少数派の 1 行を除外
    ties: 同数の 1 行を除外
    overlap: 1 行を学習から除外
    near_overlap: 1 行を学習から除外
    dropped: スキップされた 1 行を除外
    too_long: 長すぎる 1 行を除外
    blank_labels: ラベルのない 1 行を除外
    label_spellings: 1 行のラベル表記を統一
    control_codes: 1 行の制御文字を削除
  several:
    duplicates: 重複 {count} 行を除外
    near_duplicates: ほぼ同じ {count} 行を除外
    conflicts: 少数派の {count} 行を除外
    ties: 同数の {count} 行をすべて除外
    overlap: "{count} 行を学習から除外"
    near_overlap: "{count} 行を学習から除外"
    dropped: スキップされた {count} 行を除外
    too_long: 長すぎる {count} 行を除外
    blank_labels: ラベルのない {count} 行を除外
    label_spellings: "{count} 行のラベル表記を統一"
    control_codes: "{count} 行の制御文字を削除"
  set_option: "{option} を {value} に設定"
  notes:
    duplicates: それぞれ 1 行は残ります。重みを増やす意図があれば、すべて残してください。
    near_duplicates: 違いは、大文字と小文字、句読点、誤字、長文中の数語だけです。それぞれ 1 行は残ります。
    conflicts: 多数の行が一致していれば、その回答を残せます。同数の場合は自分で選んでください。
    overlap: テストデータは変更されず、これらのプロンプトもスコアの対象になります。
    near_overlap: スコアが実際より良く見えます。テストデータは変更されません。
    dropped: 必要な行は修正し、不要なら除外してください。
    blank_labels: まだラベルを付けていないだけなら、除外してください。
    label_spellings: 区別したい場合は、名前を変えてください。
    control_codes: 学習させる意図がなければ、削除してください。
  free_text: 1 つのプロンプトに良い回答が複数あっても問題ありません。正しい回答が 1 つだけなら、それを選んでください。
  reasons:
    duplicates: "{where}と重複"
    near_duplicates: "{where}とほぼ同じ"
    conflicts: 別の回答（{where}）を採用
  votes_note: 重複は多数決の票になるため、先に矛盾する回答を解決してください。
  stream_note: チェックするのはストリームの先頭の行だけなので、ほかにも見つかる可能性があります。
  show_rows: 行を表示
  show_rows_of: "{name} の行を表示"
  done: "完了: {label}。"
  undo: 元に戻す
  file_unchanged: データの新しいバージョンになりました。元のファイルは変更されていません。
  audit_again: 「データ」タブで修正
  compare:
    open: 回答を比較
    title: 正しい回答はどれですか？
    about: ほかの回答の行は除外されます。スキップしたプロンプトは、すべての回答が残ります。
    none: どれでもない
    skip: スキップ
    open_pairs: 比較する
    about_pairs: "表示中のペア: {count}。異なる部分を強調しています。"
    stays: 残す
    goes: 除外
    test_row: テストの行
    made: モデル生成
    votes: ×{count:,}
    range: "{count:,} 件中 {first:,}〜{last:,} 件"
    apply: "{count} 行を除外"

data:
  empty_title: データがまだありません
  empty_text: 「学習」タブにファイルをドロップすると、モデルが学習する内容がここに表示されます。
  views:
    title: データの表示
    audit: チェック
    rows: 行一覧
  rows_title: 先頭の行
  not_used: （未使用）
  add_column: 列を追加
  sheet: シート
  hidden_sheet: "{sheet}（非表示）"
  header_row: ヘッダー行
  click_header: 行をクリックすると、その行がヘッダーになります。
  classifier_roles:
    prompt: テキスト列
    response: ラベル列
    query: テキストに追加
  roles:
    prompt: プロンプト列
    response: 回答列
    query: プロンプトに追加
    system: システムプロンプト
    messages: 会話
    text: プレーンテキスト
    chosen: 採用回答
    rejected: 不採用回答
    kto_tag: 良し悪し
    images: 画像
  shapes:
    pair: プロンプトと回答
    conversation: 会話
    preference: 選好ペア
    text: プレーンテキスト
    template: テンプレートで整形した行
    tokens: トークン ID
  needs:
    language_modeling: プレーンテキスト（テキストファイルまたはテキスト列）
    preference: プロンプトと採用回答・不採用回答の組
    unpaired_preference: true か false のラベルが付いた回答、または選好ペア
    prompt_only: プロンプト
    classification: テキストとそのラベル（複数可）
  choices:
    columns: "{shape}: {columns}"
    label_marks: 回答の良し悪しを表す（悪い回答を除外）
    label_ignored: 無視して、すべての行を使う
    label_answers: 回答として使う
    add_to_prompt: プロンプトに追加する
    hold_out: 実データ {count} 行をホールドアウト
    leave_out_of_prompt: 追加しない
    train: 学習に使う
    validation: 検証に使う
    test: テスト用に残す
    ignore: 使わない
    use_file: "{file} を使う"
  unused: "未使用: {columns}"
  from_platform: "{shape}（{platform}）"
  read_as: "{shape}（列: {columns}）。"
  to_start: 「学習」に戻って開始
  to_options: オプションを変更
  validation_file: 検証用
  more_files: ほか {count:,} ファイル
  ready: 学習可能
  refused: このままでは学習不可
  summary: データチェック
  labels:
    shape: テキストとラベル
    note: 学習する行 + ホールドアウトした行
    several: マルチラベル
    unlabelled: "ラベルのない行: {count:,}"
  measures:
    labels: ラベル
    rows: 読み込んだ行
    examples: 使用
    dropped: スキップ
    truncated: 切り詰めた回答
    trained: 学習対象トークン
  held_out: 検証用 {count:,} 件
  of_tokens: 全 {tokens:,} トークン中
  clean: 重複、ほぼ同じ行、矛盾、切り詰められた回答、使用できない行は見つかりませんでした。
  download: スキップされた行をダウンロード
  show_row: "{row} 行目を表示"
  lengths: 長さ（トークン数）
  length_facts: 中央値 {median:,}、最長 {longest:,}。最大シーケンス長 {cutoff:,} を超えるものは {over_cutoff:,} 件です。
  cutoff: 上限 {cutoff:,}
  bin: "{low:,}〜{high:,} トークン: {count:,} 件"
  example: モデルへの実際の入力
  example_number: サンプル
  previous: 前へ
  next: 次へ
  source: "{file} の {row:,} 行目 · {tokens:,} トークン（学習対象 {trained:,}）"
  image_tokens: "[画像トークン {count:,} 個]"
  several: このサンプルは {count} 個のシーケンスとして学習されます。
  legend:
    context: コンテキスト
    trained: 学習対象
    special: 特殊トークン
    weighted: 重み変更あり
  weight: 重み {weight:g}

rows:
  search: 行を検索
  reading: 行を読み込み中…
  none: 該当する行はありません。
  dataset: データセット
  filter: 表示する行
  filters:
    all: すべての行
    changed: 変更あり
    left_out: 除外
    dropped: スキップ
    made: モデル生成
  label: ラベル
  all_labels: すべてのラベル
  show_all: すべての行を表示
  row: 行
  range: "{count:,} 行中 {first:,}〜{last:,} 行"
  keys: ↑ ↓ で移動 · Enter で編集 · Delete で除外
  add: 行を追加
  leave_out: 除外
  put_back: 除外を解除
  leave_out_all: まとめて除外
  put_back_all: まとめて除外を解除
  states:
    corrected: 修正済み
    added: 追加
    left_out: 除外
    dropped: スキップ
    made: "{teacher} が生成"
  history: 変更履歴
  undo: 元に戻す
  redo: やり直す
  done:
    undo: 元に戻しました。
    redo: やり直しました。
  changes:
    correct: "{row} 行目を修正: {columns}"
    add: 行を追加
    leave_out: "{row} 行目を除外"
    put_back: "{row} 行目の除外を解除"
    revert: "{row} 行目を元の内容に復元"
    leave_out_all: "{count} 行を除外"
    put_back_all: "{count} 行の除外を解除"
    forget: 適用できなくなった編集 {count} 件を破棄
    edits: 編集 {count:,} 件
    take_over: "以前のアップロードから編集済みの行を引き継ぎ: {count} 行中 {found} 行"
  earlier: "使用中: {version}。"
  earlier_note: 編集できるのは最新のバージョンだけです。上で最新を選ぶか、これ以降の変更を元に戻してください。
  restore: ここから続ける
  forget: これらの編集を破棄
  take_over: 引き継ぐ
  form:
    title: "{row} 行目"
    new: 新しい行
    save: 保存
    cancel: キャンセル
    keys: Ctrl+Enter で保存
    revert: 元の内容に復元
    speaker: ロール
    message: メッセージ
    more: メッセージのその他のキー（JSON）
    add_turn: メッセージを追加
    remove_turn: このメッセージを削除
    no_label: （ラベルなし）
    add_label: ラベルを追加…
    new_label: または新しいラベルを入力
    fixed: 大きすぎるため、ここでは編集できません。そのまま残ります。

versions:
  original: オリジナル
  number: バージョン {number}
  unsaved: 編集済み
  latest: "{version}（最新）"
  choose: 使用する {name} のバージョン
  in_use: "{name}: {version}。"
  counts:
    corrected: 修正 {count:,} 行
    left_out: 除外 {count:,} 行
    added: 追加 {count:,} 行
  use_latest: 最新を使う
  earlier_upload: 以前アップロードした {name} には編集がありますが、このファイルには反映されていません。
  open_rows: 「行一覧」で引き継ぐ
  review: 変更を表示
  download: ダウンロード
  delete: すべての編集とバージョンを削除
  confirm_delete: このデータのすべての編集とバージョンを、全ユーザーについて削除しますか？オリジナルは残ります。この操作は元に戻せません。
  unmatched: "{name} は編集後に変更されています。対象の行が見つからず、適用されない編集: {count:,} 件。"

runs:
  empty_title: ランがまだありません
  empty_text: 「学習」タブでモデルとデータを選び、「開始」を押してください。
  go_train: 「学習」タブへ
  missing: このランはワークスペースにありません。削除された可能性があります。
  columns:
    name: ラン
    state: 状態
    steps: ステップ数
    validation: 検証
    model: モデル
    user: 実行者
    disk: ディスク
  about: "{model} · {stage} · {method} · {data}"
  started_from: （{name} から継続）
  measures:
    loss: 損失
    eval_loss: 検証損失
    best_eval_loss: ベスト検証損失
    reward: 報酬
    eval_reward: 検証報酬
    validation: 検証{metric}
    throughput: トークン/秒
    ram: メモリ
    vram_reserved: VRAM
    elapsed_time: 経過時間
  gib: "{value:.1f} GiB"
  progress: 進捗
  show_log: ログを表示
  actions:
    abort: 中止
    kill: 強制停止
    save: 今すぐ保存
    sooner: 繰り上げ
    later: 繰り下げ
    cancel: キャンセル
    resume: 再開
    evaluate: 評価
    predict: 予測
    chat: チャット
    export: エクスポート
    clone: 複製
    further: 追加学習
    fix: 複製して修正
    delete: 削除
  confirm_delete: "{name} を、モデルやチェックポイントなど {path} 内のすべてと一緒に削除しますか？アップロードしたファイル、チェック結果、キャッシュも、ほかで使われていなければ削除されます。お手元の元のファイルは残ります。この操作は元に戻せません。"
  saved: ステップ {step:,} で保存済み ·
  summary:
    title: 概要
    memory: ピークメモリ
    peak: "{peak_ram:.1f} GiB"
    peak_gpu: GPU {vram_reserved:.1f} GiB、メインメモリ {peak_ram:.1f} GiB
    times: 所要時間
    seconds: 学習 {train}、モデルのロード {load:.1f} 秒、開始からの合計 {whole}
    checkpoints: チェックポイント
    last: 最新は {last_checkpoint} です。
    none: 削除済みです。
    last_and_best: 最新は {last_checkpoint}、ベストは {best_checkpoint} です。
    parameters: パラメータ数
    trained: "{parameters:,} 個中 {trainable_parameters:,} 個を学習（{share:.2%}）"
    data: データ
    examples: 学習 {training:,} 件、ホールドアウト {validation:,} 件。長さは {min:,.0f}〜{max:,.0f} トークン、平均 {mean:,.0f}
  resumes_from: 「再開」でステップ {step:,} から続行します。
  resumes_anew: チェックポイントがないため、「再開」すると最初からやり直します。
  log: ログ
  details: このランで選ばれた設定
  folder: フォルダー
  execution: 計算方式
  passes: 'マイクロバッチは最大 {pass_tokens:,} トークン、勾配チェックポイントは {checkpointed_layers} 層。'
  paths:
    fast: 高速モード
    stock: 標準モード
  best: ベスト検証損失は {loss:.3f}（ステップ {step:,}）です。
  best_reward: ベスト検証報酬は {reward:.3f}（ステップ {step:,}）です。
  rollouts: ステップ {step:,} で生成した回答
  answer: 回答
  chosen: このランのモデルは、ステップ {step:,} のチェックポイントです。
  ended_with: 最終結果はステップ {step:,} のチェックポイントです。
  stopped_by: ルール {rule} により停止しました。
  rule_fired: "{actions}（ステップ {first_step:,}〜{last_step:,} で {times:,} 回）"
  samples: 回答例
  sample_step: ステップ {step:,}
  rows_of_step: ステップ {last:,} の行
  rows_of_steps: ステップ {first:,}〜{last:,} の行
  more_rows: ほか {count:,} 行
  no_rows: このステップの行は記録されていません。
  close: 閉じる
  search: 名前・モデル・メモを検索
  no_match: 一致するランはありません。
  started_by: "実行者: {name}"
  name: 名前
  notes: メモ
  notes_hint: 試したこと、わかったこと
  notes_state:
    saving: 保存中…
    saved: 保存済み
    unsaved: 未保存です。テキストはこのブラウザーに残ります。
  notes_stranded: "次のメモは保存されていません:"
  notes_discard: 破棄
  disk: ディスク使用量 {size}、チェックポイント {count} 個
  prune: 不要なチェックポイントを削除（{count:,} 個、{size}）
  confirm_prune: 不要なチェックポイント（{count:,} 個、{size}）を削除しますか？最終結果、ベストのチェックポイント、「再開」に必要なチェックポイントは残ります。
  open_title: パックまたはフォルダーを開く
  open: 開く
  foreign: "{path} から読み込んでいます。元のフォルダーは変更されません。"
  confirm_forget: このランとその評価を一覧から外しますか？{path} はそのまま残ります。

compare:
  title: "{count} 件のランを比較"
  tick: "{name} を比較"
  tick_more: 比較するランをもう 1 つ選んでください。
  scores: スコア
  evaluated: "評価: {measure}"
  verdict: 判定
  not_evaluated: ランを評価すると、回答のスコアがここに表示されます。
  unfair: これらのランはスコアの算出に使った行やトークンが異なるため、数値を直接は比較できません。
  differences: 値が異なるオプション
  alike: オプションはすべて同じです。
  trial: スイープのトライアル {number}
  finished: "完了したトライアル: {done} / {count}"
  in_state: "{state}: {count}"
  go_on_next: 残っている最上位の設定で続ける
  evaluate_next: 残っている最上位を評価
  on_shared_rows: 評価ごとに行が異なるため、ここではすべてに共通する {count:,} 行で回答を採点しています。
  losses_differ: 検証スコアと損失は異なる行やトークンで算出されているため、ほかのスコアで比較してください。
  leaderboard: ランキング
  go_on: 1 位の設定で続ける
  evaluate: 1 位を評価
  confirm_delete: スイープ {name} と、1 位以外のすべてのトライアルを削除しますか？アップロードしたファイル、チェック結果、キャッシュも、ほかで使われていなければ削除されます。お手元の元のファイルは残ります。この操作は元に戻せません。

auto_sweep:
  title: 自動探索
  task: "{kind}。学習に {train:,} 行、ベストの選択に {validation:,} 行、そのテストに {test:,} 行を使います。"
  kinds:
    labels: "{labels} 種類のラベルから 1 つ"
    multi_label: "{labels} 種類のラベルから任意の数"
    json: JSON の回答
    tool_calls: ツール呼び出し
    free_text: 自由記述
    preferences: 選好
    good_bad: 良い回答と悪い回答
    plain_text: プレーンテキスト
  time: "{spent:.1f} / {limit:g} 分"
  started: "自動探索 {name}: 制限時間 {limit:g} 分。"
  trial: "トライアル {number}、{model}: {state} {score}"
  testing: ベストのモデルをテストし、ベースラインと比較しています。
  planning: 最後に、どのトライアルも使わない行でベストのモデルをテストし、ベースラインと比較します。
  columns:
    model: モデル
    speed: 行/秒
    size: パラメータ数
    time: 学習時間
  measures:
    eval_accuracy: 検証正解率
    eval_macro_f1: 検証マクロ F1
    eval_micro_f1: 検証マイクロ F1
    eval_field_f1: 検証フィールド F1
    eval_call_f1: 検証呼び出し F1
    eval_exact_match: 検証完全一致率
    eval_rouge_l: 検証 ROUGE-L
    eval_bits_per_byte: 検証ビット/バイト
    eval_loss: 検証損失
    eval_margin: 検証マージン
    eval_reward: 検証報酬
  refit: 検証用の行を加えてトライアル {number} を再学習
  shortened: ステップ数の {share:.0%}
  number: トライアル {number}
  prior_decided: 検証用の {rows} 行ではこれらのスコアの差を判別できないため、一般に優れているモデルを選びました。
  refit_wins: ベストのモデルは検証用の行でも学習しています。括弧内のスコアは、元になったトライアルのものです。
  short_test: 時間が足りず、テストでは低速なベースラインを省きました。一部の行も省いた可能性があります。完全な結果を得るには、ベストのモデルを評価してください。
  untested: ベストのモデルはまだテストしていません。再開するか、評価してください。
  test: "テスト用の {rows:,} 行でのベストのモデル: {measure}"
  interval: 95% 信頼区間
  details: テストを見る
  winner: "ベストは {name} です。次の手順: tuneboard predict {name} FILE --to OUT または tuneboard export {name} --to DIR"
  untested_winner: "現時点のベストは {name} です。テストするには: tuneboard evaluate {name}"

damage:
  missing: が見つかりません
  empty: が空です
  cut_short: が途中で切れています
  not_json: は JSON ではありません
  not_a_record: は Tuneboard の記録ファイルではありません
  wrong_values: の {keys} の値が誤っているか、欠けています
  unreadable: を読み込めません（{reason}）
  label: 復元済み

subject:
  run: ラン
  run_or_model: ランまたは任意のモデル
  against: 比較対象
  against_base: ベースモデル
  against_nothing: なし
  against_step: ステップ {step:,} のチェックポイント
  checkpoint: 重み
  final: 最終結果
  final_best: 最終結果（ステップ {step:,}、ベスト）
  step: ステップ {step:,} のチェックポイント
  best_step: ステップ {step:,} のチェックポイント（検証ベスト）

advice:
  training: 学習{metric}
  validation: 検証{metric}
  max_steps: "{count} ステップ"
  num_train_epochs: "{count} エポック"
  actions:
    use_best: ベストを採用
    retry: 学習率を下げて再試行
    train_longer: 長く学習
  followed: "{name} を開く"

best:
  is_result: 最終結果はステップ {step:,} のチェックポイントです。検証{metric}は {value} で、ステップ {last_step:,} では {last_value} でした。
  is_noise: 最終結果は最後のステップです。検証{metric}はステップ {step:,} のほうが良好でしたが（{value} 対 {last_value}）、差は偶然の範囲内です。
  metrics:
    eval_loss: 損失
    eval_answer_accuracy: 正解率
    eval_accuracy: 正解率
    eval_micro_f1: マイクロ F1
    eval_reward: 報酬

evaluate:
  more_rows: "行を増やすには、回答付きの別のファイルで評価してください。または val_size を大きくして学習し直すと、ホールドアウトが増えます。"
  choose_file: "ファイルを選択"
  about: 学習に使っていない行で、モデルをほかの選択肢と比較します。
  start: 評価
  drop: 別のファイルを使う
  idle_title: まだ評価していません
  idle_text: 判定、スコア、すべての回答がここに表示されます。
  earlier: ほかの評価
  held_out: ホールドアウトした行
  answers_in: 正解は {column} 列にあります。
  no_answers: 正解はありません。採点しません。
  show: 表示
  scores: すべてのスコア
  scores_note: 括弧内は 95% 信頼区間です。回答の上限は {tokens:,} トークンです。
  interval: "{value}（{low}〜{high}）"
  range: "{low}〜{high}"
  points: "{value} ポイント"
  interval_note: 括弧内は 95% 信頼区間です。
  against: "{name} との比較"
  against_both: ベースモデルとベースライン
  baselines: ベースライン
  turns: この {rows:,} 行は、{conversations:,} 件の会話に含まれるアシスタントのターンです。信頼区間は会話単位で計算しています。
  constrained: 「予測」は各回答をランの形式に制約するため、{count:,} 件の回答が変わります。その場合の{measure}は {value} です。
  held:
    title: 「予測」での回答
    text: "「予測」は各回答をランのラベルまたは JSON スキーマに制約します。「チャット」とエクスポートしたモデルは制約しません。これにより変わる回答: {count:,} 件。"
  precision: 適合率
  recall: 再現率
  never_expected: 正解にはなし、出力 {count:,} 回
  labels:
    title: ラベル別スコア
    text: スコアの低い順です。適合率はそのラベルを出力したときに正しかった割合、再現率はそのラベルの行のうち正しく出力できた割合です。
    name: ラベル
    support: 行数
  fields:
    title: フィールド別スコア
    text: スコアの低い順です。値は完全に一致する必要があります。null、空文字列、フィールドの欠落は、いずれも値なしとして扱います。
    name: フィールド
    support: 値の数
  tools:
    title: ツール呼び出し
    text: ツールとすべての引数が正しい呼び出しを正解とします。並列呼び出しの順序は問いません。
    name: ツール
    support: 呼び出し数
    outcomes:
      expected: 呼ぶべき数
      right: 正解
      wrong_arguments: 引数の誤り
      wrong_tool: ツールの誤り
      missed: 漏れ
      needless: 不要
  matrix:
    title: 混同行列
    text: 行が正解、列が回答です。件数をクリックすると、該当するデータを表示します。
    part: 混同の多い {count:,} 種類
    whole: 全 {count:,} 種類
    others: その他のラベル
    not_a_label: ラベル以外
  cell: "{label} → {answer}"
  all_rows: すべての行を表示
  beside: 比較する回答
  changes_from: "比較対象: {name}"
  source_turn: "{file} の {row} 行目、ターン {turn}"
  wrong: 不正解
  confidence: 確信度 {confidence:.1%}
  predicted: "「予測」の回答: {answer}"
  confusions: よくある取り違え
  times: 回数
  answers: 回答
  prompt: プロンプト
  reference: 正解
  source: "{file} の {row} 行目"
  loss: 損失 {loss:.3g}
  reward: 報酬 {reward:.3g}
  rejected: "不採用: {answer}"
  liking: "· 採用 {right:.3g}、不採用 {wrong:.3g}"
  cut: （打ち切り）
  stopped_early: （一致の見込みがないため停止）
  no_rows: 該当する行はありません。
  page: "{count:,} 件中 {first:,}〜{last:,} 件"
  changes:
    all: すべて
    wrong: 不正解
    improved: 改善
    regressed: 悪化
    win: 勝ち
    tie: 引き分け
    loss: 負け
    inconsistent: 順序で不一致
    unjudged: 未判定
    same: 変化なし
  overlap_changes:
    improved: 表現が近づいた
    regressed: 表現が離れた
  models:
    base: ベース
    tuned: 学習済み
    model: モデル
    difference: 差
  measures:
    loss: 損失
    perplexity: パープレキシティ
    token_accuracy: トークン正解率
    exact_match: 完全一致率
    json_valid: JSON 有効率
    accuracy: 正解率
    macro_f1: マクロ F1
    micro_f1: マイクロ F1
    exact_set: ラベル集合の完全一致率
    field_f1: フィールド F1
    call_f1: 呼び出し F1
    right_tool: ツールの正解率
    right_arguments: ツールと引数の正解率
    missed_calls: 呼び出し漏れ
    needless_calls: 不要な呼び出し
    confidence: 平均確信度
    calibration_error: 較正誤差
    rouge_1: ROUGE-1
    rouge_2: ROUGE-2
    rouge_l: ROUGE-L
    recalled: 事実の再現率
    bleu: BLEU
    ended: EOS で終了
    general_loss: 一般テキストの損失
    margin: マージン
    preferred: 選好の正解率
    reward: 報酬
    reverse_kl: 教師との逆方向 KL
    forward_kl: 教師との順方向 KL
    teacher_agreement: 教師との最上位トークン一致率
    judge_wins: ジャッジによる勝ちの割合

judge:
  title: "ジャッジ: {name}"
  score: "{rival}との {rows:,} 行での比較は、{wins:,} 勝 {losses:,} 敗 {ties:,} 分けです。引き分けを 0.5 勝とした勝率は {value:.1%} で、95% 信頼区間は {low:.1%}〜{high:.1%} です。"
  rows_needed: 勝率 {rate:.0%} を 50% と区別するには、約 {rows:,} 行が必要です。
  without: "ほかの指標では:"
  does_not_decide: これらの回答には厳密な指標があるため、判定はその指標に基づいています。
  no_verdict:
    inconsistent:
      title: ジャッジの判断が一貫しないため、判定できません。
      text: 回答の順序を入れ替えても同じ回答を選んだのは、{agreement_rows:,} 行のうち {agreement_value:.0%} です。判定には 3 分の 2 が必要です。より高性能なジャッジか、より明確な評価基準を試してください。
    too_few:
      title: 行数が少なく、ジャッジの一貫性を確認できないため、判定できません。
      text: "ジャッジが勝者を選んだ行: {agreement_rows:,}。これだけでは、一致しても偶然かもしれません。判定する行を増やしてください。"
    only_ties:
      title: ジャッジがすべての行を引き分けとしたため、判定できません。
      text: 回答を読まないジャッジと区別がつかないため、モデルが同等だとはいえません。
    failed_probe:
      title: ジャッジが正しい回答と無関係な回答を見分けられないため、判定できません。
      text: 別の行の正解よりもそのプロンプトの正解を選んだのは、{probe_rows} 回中 {probe_right} 回だけです。より高性能なジャッジを試し、評価基準がプロンプトに合った回答を求めているか確認してください。
    incomplete:
      title: ジャッジの結果がない行が多すぎるため、判定できません。
      text: 渡した行の 5 分の 1 超で結果が得られませんでした。それらは、一方のモデルが負ける行かもしれません。
    over_cap:
      title: 1 行も比較しないうちにトークン上限に達したため、判定できません。
      text: max_judge_tokens を増やして、もう一度評価してください。回答は再利用されます。
    identical:
      title: 2 つのモデルの回答は、すべての行で同じです。
      text: そのため、ジャッジが比較するものはありませんでした。
    failed:
      title: ジャッジが失敗したため、判定できません。
      text: ジャッジが動くようになったら、もう一度評価してください。回答は再利用されます。
    unfinished:
      title: ジャッジによる比較が完了しなかったため、判定できません。
      text: もう一度評価してください。回答は再利用されます。
  agreement: "自己一致率: どちらかの順序で勝者を選んだ {rows:,} 行のうち、{value:.0%} で両方の順序が同じ回答を選びました（95% 信頼区間: {low:.0%}〜{high:.0%}）。偶然なら最大でも 50% です。"
  probe: "妥当性チェック: {rows} 回中 {right} 回、より長い無関係な回答よりもプロンプトの正解を選びました。"
  ties: 引き分けのうち、{identical:,} 行は回答が同一で、{inconsistent:,} 行は順序によって判定が異なります。
  passages: "出典のパッセージを添えて判定した行: {count:,}。"
  tokens: ジャッジは {total:,} トークンを使いました（入力 {prompt_tokens:,}、出力 {completion_tokens:,}）。
  reused: 回答とほかのスコアは、重み、行、オプションが同じ以前の評価のものです。
  longer: 勝敗がついた {decided:,} 行のうち {count:,} 行で、長いほうの回答が勝っています。ジャッジが長さで判断している可能性があります。
  also_is:
    teacher: ジャッジは、このモデルまたはその学習データの教師でもあります。ジャッジは自分に似た回答を好む傾向があります。
    subject: ジャッジは評価対象のモデル自身です。ジャッジは自分の回答を好む傾向があります。
    rival: ジャッジは比較対象のモデルです。ジャッジは自分の回答を好む傾向があります。
  unjudged: "判定されず、どちらのモデルにも数えない行: {reasons}。"
  counted: "{reason}: {count:,}"
  notes:
    identical: 回答が同一
    inconsistent: 順序によって判定が異なる
    too_long: ジャッジには長すぎる
    refused: 回答拒否
    unreadable: 判定を読み取れない
    cut_off: 判定が打ち切られた
    failed: リクエスト失敗
    images: 画像があり、正解がない
    over_cap: トークン上限を超過
    not_asked: 判定がすでに停止していた
  card_default_rubric: ジャッジは {name} で、Tuneboard のデフォルトの評価基準を使いました。
  card_own_rubric: ジャッジは {name} で、作成者独自の評価基準を使いました。
  results:
    win: 勝ち
    tie: 引き分け
    loss: 負け
  said: ジャッジ
  order: "A: {a}、B: {b}"
  prefers: "{name} を選択"
  use: ジャッジモデルを使う
  settings: 評価基準とトークン上限
  default_rubric: デフォルトの評価基準に戻す
  win_rate: 勝率
  self_agreement: 自己一致率
  of_rows: 全 {rows:,} 行中
  rubric: 評価基準
  offer: 自由記述には、正しい言い方が何通りもあります。ジャッジモデルを使うと、各行の 2 つの回答のどちらが良いかを判定できます。
  choose: ジャッジを選択
  edit: ジャッジや評価基準を変更

verdict:
  headlines:
    beats_all: "このモデルはすべてのベースラインより優れています。"
    no_call: "このモデルには正しいツール呼び出しが 1 つもありません。"
    no_value: "このモデルには正しいフィールド値が 1 つもありません。"
    no_label: "このモデルはラベルを 1 つも見つけられません。"
    no_fact: このモデルは事実を 1 つも再現できません。
    better: このモデルは{rival}より優れています。
    worse: このモデルは{rival}より劣っています。
    closer: このモデルの回答は、{rival}よりも正解に近くなっています。
    prefers: このモデルは、{rival}よりも良い回答を選好します。
    nearer_teacher: このモデルは、{rival}よりも教師に近くなっています。
    fits: このモデルは、{rival}よりもテキストをうまく予測します。
    judged: ジャッジは、{rival}よりもこのモデルの回答を高く評価しています。
    judged_worse: ジャッジは、このモデルよりも{rival}の回答を高く評価しています。
    mixed: このモデルが生成した回答のスコアは、{rival}を下回っています。
    too_few: 行数が少なく、このモデルと{rival}の差を判別できません。
    as_good: このモデルは{rival}とほぼ同等です。
    same: このモデルのスコアは{rival}と同じです。
    all_wrong: このモデルは 1 行も正解していません。
  scores: "{rows:,} 行での{measure}は {ours} で、{rival}は {theirs} です。"
  difference: 差の 95% 信頼区間は {low}〜{high} です。
  but_answers: ただし、生成した回答の{measure}は {ours} で、比較対象は {theirs} です。
  rows_needed: "{gap} の差を示すには、約 {rows:,} 行が必要です。"
  alone:
    title: "{measure}: {ours}。"
    text: "{rows:,} 行での値です。95% 信頼区間は {low}〜{high} です。"
  all_seen:
    title: これらのプロンプトはすべて学習に使われているため、判定できません。
    text: この {rows:,} 行への回答からわかるのは記憶した内容で、新しい行での性能ではありません。学習に使っていない行で評価してください。
  all_seen_by_one:
    title: どのプロンプトも 2 つのモデルのどちらかの学習に使われているため、判定できません。
    text: この {rows:,} 行への回答からわかるのは、記憶した内容です。どちらの学習にも使っていない行のファイルで比較してください。
  teacher_gone: 教師 {name} が見つからないか変更されているため、教師との近さは測定していません。
  unscored:
    title: 採点の基準となる正解がありません。
    text: "{rows:,} 件のプロンプトに正解が付いていないため、回答を読んで判断してください。"
  titles:
    commonest: 最頻の回答
    tfidf: TF-IDF
    few_shot: Few-shot のベース
    embeddings: ベースの埋め込み
  names:
    base: ベースモデル
    commonest: 最頻の回答
    tfidf: TF-IDF ベースライン
    few_shot: Few-shot のベースモデル
    embeddings: ベースモデルの埋め込み
  cut_off: "{rows:,} 件の回答のうち {count:,} 件は {tokens:,} トークンで打ち切られ、そのまま採点されています。"
  base_stopped: ベースモデルの回答が冗長なため、{count:,} 件は一致の見込みがなくなった時点で停止しました。その ROUGE、BLEU、EOS で終了した割合は省いています。必要な場合は max_new_tokens を設定してください。
  rival_cut_off: "{rival}の回答のうち打ち切られたもの: {count:,} 件。"
  limit_too_low: この上限は自動の値より低く、スコアを下げた可能性があります。max_new_tokens を増やすか、空欄にしてください。
  mostly_wrong: それでも、大半の行で不正解です。
  limits:
    recalled: 事実に含まれる数値と大半の単語が回答にあれば、再現できたとみなします。正しい回答を見落としたり、誤った回答を通したりすることがあるため、いくつか読んで確認してください。
    nearer_teacher: これは、教師自身の回答の各トークンで測った値です。その回答が正しいかはわかりません。
    closer: ROUGE-L は、回答と正解に共通する単語を数えます。回答が正しいか、役に立つかまではわからないため、いくつか読んで確認してください。
    prefers: これは、与えられた回答をモデルがどう順位付けするかの指標です。モデル自身の回答の良し悪しはわからないため、いくつか読んで確認してください。
    fits: 損失は、モデルが正解をどれだけうまく予測するかの指標です。モデル自身の回答が正しいかはわかりません。
    judged: ジャッジもモデルなので、どちらの順序でも間違えることがあります。判定理由をいくつか読んで確認してください。
  still_rejected: 大半の行でまだ不採用回答を選好しているため、モデル自身の回答は改善していない可能性があります。
  only_objective: "{measure}は {theirs} から {ours} に改善しましたが、判定は回答に基づいています。"
  imprecise: "{rows:,} 行では、このスコアが {low}〜{high} の範囲にあることしかわかりません。400 行あれば、誤差は 5 ポイント以内になります。"
  baseline_wins: ベースラインのほうが上です。{rival}の{measure}は {theirs} です。
  missing:
    not_asked: "オプション baselines または時間制限により、比較していません: {baselines}。"
    no_rows: "ランがデータなしでパックされたか、学習した行を保存しておらずデータも変更されたか見つからないため、比較していません: {baselines}。"
    other_task: "ランが学習した行にこの種の回答がないため、比較していません: {baselines}。"
    no_room: "ラベルやフィールドとプロンプトがベースモデルのコンテキストに収まらないため、比較していません: {baselines}。"
    failed: "失敗したため、比較していません（詳細はジョブのログ）: {baselines}。"
  sampled: 時間を抑えるため、{baseline}は学習用の {rows:,} 行のうち {used:,} 行で学習しました。
  seen_rows: "プロンプトが学習に使われていたため除外した行: {count:,}。"
  seen_or_source_rows: "プロンプトか、そこから生成した行が学習に使われていたため除外した行: {count:,}。"
  marked_rows: "モデル生成か、train_only の指定があるため除外した行: {count:,}。"
  reworded_facts: 各質問は、学習した事実を別の言い回しで尋ねます。テストするのはモデルがそれらの事実を知っているかどうかで、文書の残りの部分は対象外です。
  made_rows: "モデル生成の行: {count:,}。スコアが示すのは教師との一致度で、回答の正しさではありません。"
  moved_rows: "このテストから学習データに移った行: {count:,}。それがモデルの間違えた行なら、残りの行は新しい行よりも簡単です。"
  moved_rows_against: "このテストから学習データに移った行: {count:,}。それが一方のモデルの間違えた行なら、残りの行はそのモデルに有利で、両方のスコアも高めに出ます。修正に使ったことのないテストファイルなら、公平に比較できます。"
  repeated_rows: "重複のため除外した行: {count:,}。"
  selection_rows: この重みは、このうち {count:,} 行での検証スコアで選ばれたため、スコアがやや高めに出ます。新しい行を使えば、偏りのない値が得られます。
  acceptance:
    some: 確信度が {threshold} 以上の予測は、正解率 {accuracy:.0%} で確認なしに採用できます。該当するのは全体の {share:.0%}（{rows:,} 行中 {accepted:,} 行）で、そのうち {accepted_accuracy:.1%} が正解です。
    few_rows: "{rows:,} 行では、正解率 {accuracy:.0%} で予測を確認なしに採用できる確信度のしきい値を求められません。同程度の結果なら、約 {rows_needed:,} 行あれば足ります。"
    none: この {rows:,} 行では、正解率 {accuracy:.0%} で予測を確認なしに採用できる確信度のしきい値は見つかりませんでした。
  against:
    changes: "{name} と比べて、{improved:,} 行で改善、{regressed:,} 行で悪化、{same:,} 行で変化なしです。"
    seen_rows: "プロンプトが {name} の学習に使われていたため除外した行: {count:,}。"
    unreadable_rows: "{name} が読み込めないため除外した行: {count:,}。"
    data: "{name} のデータと比べて、追加 {added:,} 行、削除 {removed:,} 行、回答の変更 {relabelled:,} 行、変更なし {unchanged:,} 行です。"
    same_data: データの行と回答は {name} と同じです。
    data_unknown: どちらかにデータの記録がないため、{name} のデータとは比較できません。
    no_run: "{name} はランではないため、学習データが不明です。これらの行を学習している可能性があります。"
    new_labels: "{name} が学習していないラベル: {labels}。"
    gone_labels: "{name} だけが学習したラベル: {labels}。"
    options: "変更されたオプション: {options}。"
  interval: 95% 信頼区間
  field_scores:
    precision: 適合率
    recall: 再現率
    f1: F1
  and_more: "{shown}、ほか {count:,} 件"

corrections:
  hints:
    evaluate: 不正解の行で正しい回答を選ぶと、その行はこのテストから学習データに移ります。
    predict: 行を確定または修正すると、学習データに加わります。
  buttons:
    reference: 正解を教える
    model: モデルが正しい
    confirm: 確定
    other: 別の回答…
    save: 教える
    cancel: キャンセル
    undo: 元に戻す
  help:
    reference: 正解を回答として、この行を学習します
    model: 正解の代わりにモデルの回答を使って、この行を学習します
    confirm: この予測を回答として、この行を学習します
    other: 選択または入力した回答で、この行を学習します
  label: ラベルを選択または入力
  labels: ラベル
  new_label: 新しいラベル
  answer: 正しい回答
  done: "学習予定:"
  no_label: ラベルなし
  new_labels: "新しいラベル: {labels}"
  known: この行と回答は、すでに学習データにあります。
  waiting: "{names} の次のバージョンに入る修正: {count:,} 件。"
  other_changes: "その他の変更: {count:,} 件。"
  retrain: 修正 {count:,} 件で再学習
  retrain_one: 修正 1 件で再学習
  retrained: "{name} として再学習"
  offer: このランは、修正後のデータで {name} を再実行したものです。
  evaluate: "{name} と比較して評価"
  change: "{run} 向けの修正: {answer}"
  reason: "{run} 向けに修正"
  unfit:
    images: 新しい行には画像を引き継げない
    prompt: このプロンプトか、それ以前のターンを格納できる列がない
    answer: この回答を格納できる列がない
    earlier_turn: この種の行で変更できるのは最後の回答だけ
    shape: データの種類が「{shape}」である
    field: "{field} に対応する列がない"

predict:
  offer: ファイルで予測
  empty_title: 予測に使えるモデルがまだありません
  empty_text: まずモデルを学習してください。ここにドロップしたファイルのすべての行に回答できるようになります。
  idle_title: ファイルに予測を付けて返します
  idle_text: 各行にモデルの予測と確信度を追加します。ファイルのほかの内容は変わりません。
  drop: ファイルをドロップするか、クリックして選択
  formats: Excel、CSV、JSON、Parquet、テキスト
  drop_another: 別のファイルをドロップするか、クリックして選択
  one_file: ファイルは 1 つずつドロップしてください。
  no_file: 先にファイルを選んでください。
  start: 予測
  options: オプション
  output_help: 空欄なら、入力と同じ形式でワークスペースの exports フォルダーに保存します。
  read_column: "{columns} を読む"
  progress: "{done:,} / {total:,} 行"
  kept: "{rows:,} 行中 {done:,} 行が完了しています。「再開」で続きから実行します。"
  download: ダウンロード
  answered: 予測した行
  of_rows: 全 {rows:,} 行中
  mean_confidence: 平均確信度
  accepted: 確認なしで採用可
  acceptance: "評価によると、確信度が {threshold} 以上の行は {accuracy:.0%} 以上が正解です。該当する行: {accepted:,}。確認が必要な行: {others:,}。"
  added: "読み込んだ列: {read}。追加した列: {added}。"
  skipped_row: "{rows} 行目には予測がありません: {reason}。"
  skipped_rows: "{count:,} 行に予測がありません（{rows}）: {reason}。"
  previews:
    first: 先頭の行
    least_sure: 確信度の低い行
  row: 行
  prompt: プロンプト
  prediction: 予測
  confidence: 確信度
  no_prediction: "予測なし: {reason}"
  labels: 予測されたラベル
  more_labels: "その他のラベル: {count:,} 種類"
  earlier: ほかの予測
  written: "{rows:,} 行中 {answered:,} 行を予測しました。出力先: {output_file}"
  aborted: "{done:,} 行まで完了して停止しました。続けるには: tuneboard resume {path}"

synthesize:
  recipes:
    answer: プロンプトに回答
    documents: 質問と回答
    expand: 似た行を増やす
    prefer: 選好ペア
  dropped:
    cut_off: 打ち切り
    empty: 空
    malformed: 形式が不正
    refused: 回答拒否
    too_long: プロンプトが長すぎる
    rejected: リクエスト拒否
    failed: 応答なし
    unknown_label: どのラベルでもない
    repeats_made: 生成済みの行と重複
    repeats_real: 実データの行と重複
    repeats_held_out: ホールドアウトかテストの行と重複
    other_language: 言語が違う
    no_question: 質問ではない
    needs_passage: 単独では意味が通じない
    not_in_passage: 回答がパッセージにない
    other_question: 言い換えが別のことを尋ねている
    gives_answer: 言い換えに答えが含まれている
    same_answers: 2 つの回答が同じ
    undecided: ジャッジが決められない
    judge_disagrees: ジャッジがもう一方の回答を選んだ
    has_tools: ツールを使っている
  reason_count: "{reason}: {count}"
  estimate: "レシピ {recipe}: 最大 {rows:,} 行。約 {requests:,} リクエスト、約 {tokens:,} トークン（入力 {prompt_tokens:,}、出力 {completion_tokens:,}）の見込みです。"
  instruction: "指示: {instruction}"
  made: "生成した行: {made:,}。"
  made_with_real: "生成した行: {made:,}。ファイルには、元のデータの {real_rows:,} 行も含まれます。"
  were_dropped: "破棄: {count:,}（{reasons}）。"
  tokens: "使用トークン: {total:,}（入力 {prompt:,}、出力 {completion:,}）。"
  tokens_estimated: "使用トークン: 約 {total:,}（入力 {prompt:,}、出力 {completion:,}）。エンドポイントから報告されなかった分があります。"
  unconfirmed: 応答が失われたリクエストで、さらに最大 {unconfirmed:,} トークンを消費した可能性があります。
  reused: "{reused_tokens:,} トークン分の応答は、プレビューか未完了のジョブのものを再利用し、再リクエストしていません。"
  see_dropped: "破棄した行の保存先: {dropped_file}"
  written: "出力先: {output_file}"
  after_preview: 教師への指示を変えるには、instruction="…" を追加してください。すべての行を生成するには、preview を外してください。
  aborted: "停止しました。応答はすべて保存されています。続けるには: tuneboard resume {path}"

make:
  view: 生成
  drop: 文書、プロンプト、数行のデータのいずれかをドロップ
  formats: PDF、DOCX、HTML、テキスト、CSV、Excel、JSONL
  idle_title: 大きなモデルで学習データを生成します
  idle_text: 文書から質問と回答を作ったり、プロンプトに回答やラベルを付けたり、手元のデータに似た行を増やしたりできます。まず 5 行を確認できます。
  recipe: レシピ
  recipes:
    answer: まだ回答のない各プロンプトに、教師が回答やラベルを付けます。
    documents: 教師がパッセージごとに質問を作り、その内容から回答します。
    expand: 教師が、少数のラベルを中心に新しい行を作ります。
    prefer: DPO 用に、各プロンプトに良い回答と劣る回答を用意します。
  empty:
    num_rows: 自動
    max_teacher_tokens: なし
  instruction_help: 教師に渡す指示です。編集できます。
  reset: リセット
  preview: 5 行をプレビュー
  start: 行を生成
  about_tokens: 約 {tokens:,} トークン
  up_to_rows: 最大 {rows:,} 行分
  preview_title: プレビュー
  previewed: "{tokens:,} トークンを使いました。内容に問題がなければ「行を生成」を押してください。"
  answer: 回答
  passage: 出典のパッセージ
  rewordings: ほかの言い回し
  made: 生成した行
  beside_real: + 実データ {rows:,} 行
  dropped: 破棄
  tokens: 使用トークン
  token_parts: 入力 {prompt:,}、出力 {completion:,}
  train: このデータで学習
  stopping: 処理中の回答を待機中
  confirm_delete: ジョブ {name} を、サンプルや破棄した行と一緒に削除しますか？生成したファイルは残ります。アップロードしたファイルも、ほかで使われていなければ削除されます。この操作は元に戻せません。
  confirm_delete_unfinished: ジョブ {name} を、これまでに生成した行や教師の応答と一緒に削除しますか？削除すると再開できません。アップロードしたファイルも、ほかで使われていなければ削除されます。
  abort_now: 待たずに停止
  cap: トークン上限
  at_cap: 上限に到達
  kept: 応答はすべて保存されており、「再開」しても二重にコストはかかりません。
  download_so_far: ここまでの行をダウンロード
  download_dropped: 破棄した行をダウンロード
  remedies:
    synthesize_cap: 上限を増やすか空欄にして、再開してください。
    synthesize_useless: より高性能な教師か、別の指示を試してください。応答が打ち切られる場合は、「最大生成トークン数」を増やしてください。
  earlier: 以前のジョブ
  offers:
    documents:
      text: このテキストについての質問にモデルが答えられるようにするには、まず質問と回答に変換してください。
      button: 質問と回答を生成
    answer:
      text: 回答のないプロンプトのようです。大きなモデルで回答やラベルを付けられます。
      button: 回答を生成

chat_model:
  where: "{role}: 実行場所"
  here: このマシン
  at: "接続先: {address}"
  choose: モデルを選択または入力
  local: モデルまたはラン。小さなモデルでは良い結果が出ません。
  no_endpoints: "大きなモデルの API を使うには、ダッシュボードの起動時に次を指定します:"
  leaves: データがこのマシンの外に送信されます。
  goes_to: 送信先は {address} です。
  goes_unencrypted: 送信先は {address} で、暗号化されません。
  stays: データは、このマシン上のサーバー（{address}）に送信されます。

chat:
  load: ロード
  unload: アンロード
  send: 送信
  attach: 画像
  remove: この画像を削除
  stop: 停止
  clear: 新しい会話
  message: メッセージ
  placeholder: 質問を入力。Enter で送信、Shift+Enter で改行します。
  unloaded: モデルは未ロードです。最初のメッセージを送るとロードされます。
  loading: "{name} をロード中…"
  ready: "{name} をロード済みです。"
  at_step: "{name}（ステップ {step:,}）"
  other: メッセージを送ると、選択中のモデルに切り替わります。
  stopped: （停止）
  cut: （打ち切り）
  busy: 別のタブが使用中のため、メッセージは順番待ちになります。
  source_step: "{name}（ステップ {step}）"
  source_changed: 次のメッセージは {name} に送られます。このモデルが参照するのは、自身の過去のターンだけです。
  lost_images: （画像が大きく、再読み込み後に保持できなかったため、モデルはこの画像を参照できません。）
  attach_again: 添付した画像が大きく、再読み込み後に保持できませんでした。もう一度添付してください。
  layout: "このランは、次の形式のプロンプトで学習されています:"
  use_layout: この形式を使う
  tools: "ツール"
  own_system: 空欄なら、各モデルの学習時のものを使います。
  give_text: 分類するテキストを入力してください。Enter で送信、Shift+Enter で改行します。
  confidence: 確信度 {share}
  no_label: ラベルなし
  truncated: テキストがモデルの読める長さを超えているため、末尾を省きました。
  tools_help: "モデルが呼び出せる関数の JSON リスト。"
  reasoning: "推論"
  call: "ツール呼び出し"
  result: "ツールの結果"
  give_result: "ツールの結果を入力してください。呼び出しが複数ある場合は 1 行に 1 件です。"

export:
  start: エクスポート
  formats:
    merged: マージ済み
    adapter: アダプター
    gguf: GGUF
    onnx: ONNX
  format_uses:
    merged: 「マージ済み」は単体で完結したモデルで、transformers 用です。
    adapter: アダプターは小さく、ベースモデルと PEFT が必要です。
    gguf: GGUF は llama.cpp と Ollama 用です。
    onnx: ONNX は PyTorch なしで、onnxruntime で動きます。
  probabilities_checked:
    merged: transformers の text-classification パイプラインで再ロードし、{texts} 件のテキスト（{shortest:,}〜{longest:,} トークン）で学習済みモデルと同じ確率になることを確認しました。
    onnx: onnxruntime で再ロードし、{texts} 件のテキスト（{shortest:,}〜{longest:,} トークン）で学習済みモデルと同じ確率になることを確認しました。
  probability_difference: 確率の最大差
  same_labels: ラベル一致率
  texts: "{texts} 件のテキスト中"
  target_help: ワークスペース内、または --allow で指定したフォルダー内の、新規または空のフォルダー。
  load_yaml: LLaMA-Factory のエクスポート用 YAML を読み込む
  download: ダウンロード
  pushed: "プッシュ先:"
  llama_agrees: llama.cpp でもプロンプトのトークンが一致し、同じ回答が得られました。
  drifts:
    base: 量子化したベースで学習したアダプターを、量子化していないベースにマージしています。これによりロジットは最大 {difference:.2g} 変化し、次トークンは {same_top_token:.0%} の位置で一致します。
    classifier_base: 量子化したベースで学習したアダプターを、量子化していないベースにマージしています。これによりロジットは最大 {difference:.2g} 変化し、最も確率の高いラベルは試したサンプルの {same_top_token:.0%} で一致します。
    quantized: 検証済みの f16 ファイルの量子化により、ロジットは最大 {difference:.2g} 変化し、次トークンは {same_top_token:.0%} の位置で一致します。
  empty_title: エクスポートできるランがまだありません
  empty_text: ランは、チェックポイントが保存されるとエクスポートできます。
  idle_title: まだエクスポートしていません
  idle_text: エクスポートのたびにディスクから再ロードし、学習済みモデルとロジットが一致するか検証します。結果はここに表示されます。
  verified: 検証済み
  as_trained: このエクスポートのためにロードしたランは、学習時と同じロジットを返します。
  not_as_trained: 学習時のロジットが残っていないため、現在ロードしたランと比較しています。
  difference: ロジットの最大差
  allowed: 許容値 {allowed:.2g}
  same_top_token: 次トークン一致率
  positions: 全 {positions:,} 位置中
  adapter_effect: 学習による最大変化
  size: サイズ
  explained: 再ロードしたファイルは、学習データのサンプルに対して学習済みモデルと同じ予測を返します。
  logits: ロジット値
  score: 最初のサンプルのスコアは {score:.4g} です。
  copy: コピー
  prompt: プロンプト
  base_answer: ベースモデル
  answer: 出力したモデル
  load: ロード方法
  earlier: 過去のエクスポート
  instructions: 結果とロード方法
  lost:
    export_gone: 消失
    export_changed: 変更あり
  stacked: このアダプターは {runs} 件のランの学習内容を含み、{base} に適用して使います。
  bases:
    local: このアダプターはローカルのモデル {base} に適用するため、使う人にはそのモデルも必要です。
    shipped: このアダプターは、ランの開始点となったモデルに適用します。そのモデルは {base}/ に同梱されています。

packs:
  pack: 別のマシン用にパック
  inside: "パックの内容:"
  private: データが含まれるため、閲覧してよい相手とだけ共有してください。
  with_data: 学習データを含める
  download: ダウンロード（{size}）
  choose: パック（.zip）を選択
  or_path: "または、パック、ランのフォルダー、LLaMA-Factory の出力のパスを入力:"
  trust: パックのコードを信頼
  unpacking: 展開中…
  failed: パックをアップロードできませんでした。もう一度お試しください。
  gone: "{path} が見つかりません。現在の場所はどこですか？"
  relocate: このパスを使う
  parts:
    run: ラン {name}（設定、ログ、回答例、評価を含む）
    ancestor: 開始点となったラン {name}
    held_out: "{name} のホールドアウトした行"
    baseline_rows: "{name} が学習した行のテキスト（「評価」のベースラインの学習用）"
    checkpoint: ステップ {name} のチェックポイント
    data: "{name} のデータ"
    model: ローカルのモデル {name}
    code: "{name} のコード"

doctor:
  open: 診断
  title: このマシンを診断
  about: ランダムに初期化した極小モデルを学習し、このマシンが正しく計算できることを確かめます。所要時間は約 2 分で、ダウンロードは行わず、キューの順番を待って実行します。
  start: チェックを実行
  again: 再実行
  close: 閉じる
  copy: レポートをコピー
  report: 不具合報告用のレポート
  report_help: 不具合を報告するときは、これを貼り付けてください。秘密情報、名前、ホームフォルダーは除いてあります。
  proven: 実行したチェックはすべて合格しました。
  faulty: 問題が見つかりました。
  unfinished: 途中で停止しました。
  nothing_applies: 何もチェックしていません。
  counts: 合格 {held} 件、失敗 {failed} 件、スキップ {skipped} 件。
  verdicts:
    held: 合格
    failed: 失敗
    skipped: スキップ
    checking: チェック中
    not_run: 未実行
  checks:
    versions:
      title: バージョン
      remedy: "テスト済みのバージョンをインストールしてください。Tuneboard のフォルダーで次を実行します: pip install -c constraints.txt ."
    devices:
      title: デバイス
      remedy: この GPU とドライバーに合う torch のビルドを pytorch.org からインストールしてください。コンテナーでは GPU を渡してください。行列積だけがずれる場合は、TORCH_ALLOW_TF32_CUBLAS_OVERRIDE を解除してください。
    compiler:
      title: コンパイラー
      remedy: C++ コンパイラーと Python のヘッダー（Debian と Ubuntu では g++ と python3-dev）、および torch に付属する Triton をインストールしてください。
    float32:
      title: float32 での学習
      remedy: このマシンのランは信頼できません。先に失敗したチェックがあれば解決し、torch と GPU のドライバーを再インストールしてください。それでも失敗する場合は、不具合として報告してください。
    bfloat16:
      title: bfloat16 での学習
      remedy: bf16 を false にして学習し、不具合として報告してください。
    float16:
      title: float16 での学習
      remedy: fp16 を false にして学習し、不具合として報告してください。
    qlora:
      title: QLoRA
      remedy: python -m bitsandbytes を実行すると、ビルドがこの GPU に合っているか確認できます。合格するまでは quantization_bit を空欄にしてください。
    fast_path:
      title: 高速モード
      remedy: fast_path を false にして学習し、不具合として報告してください。
    checkpointed:
      title: 勾配チェックポイント
      remedy: fast_path か gradient_checkpointing を false にして学習し、不具合として報告してください。
    compiled:
      title: 高速モード（コンパイルあり）
      remedy: コンパイラーのチェックも失敗していれば、それを解決してください。合格するまでは torch_compile を false にして学習してください。遅くなりますが、学習内容は同じです。
    compiled_checkpointed:
      title: コンパイルと勾配チェックポイントの併用
      remedy: 勾配チェックポイントを使うときは torch_compile を false にして学習し（学習内容は同じです）、不具合として報告してください。
    cuda_graphs:
      title: CUDA グラフ
      remedy: cuda_graphs を false にして学習し（遅くなりますが、学習内容は同じです）、不具合として報告してください。
    out_of_memory:
      title: メモリ不足（OOM）からの回復
      remedy: max_tokens_per_pass を下げて余裕を持たせ、不具合として報告してください。
    resume:
      title: 中止と再開
      remedy: ランにはファイルロックとシグナルが必要なため、ローカルディスク上のワークスペースを試してください。合格するまでは、ランを途中で止めないでください。
    generation:
      title: 生成
      remedy: このマシンでの「チャット」と「評価」の回答は信頼できません。先に失敗したチェックがあれば解決し、なければ不具合として報告してください。
    export:
      title: エクスポート
      remedy: ディスクの空き容量を確保し、先に失敗したチェックがあれば解決してください。直らなければ「アダプター」でエクスポートし、不具合として報告してください。
    two_ranks:
      title: GPU 2 基
      remedy: NCCL_P2P_DISABLE=1 を設定して再実行してください。コンテナーでは共有メモリを増やしてください。合格するまでは GPU 1 基で学習してください。

suspects:
  view: ラベル
  title: 誤りの疑いがあるラベル
  about: その行を学習していない分類器がテキストを読み、ラベルが特に疑わしい行を修正候補とともに一覧にします。自分で決めるまで、何も変更されません。
  start: 誤ラベルを探す
  again: 再チェック
  download: リストをダウンロード
  found: "{checked:,} 件のラベルのうち、{likely_wrong:,} 件に誤りの疑いがあります。"
  found_none: "{checked:,} 件のラベルに、誤りの疑いがあるものはありません。"
  method: "{encoder} と TF-IDF の Out-of-fold 予測は、{agreement:.0%} の行でラベルと一致します。"
  method_tfidf: TF-IDF の Out-of-fold 予測は、{agreement:.0%} の行でラベルと一致します。
  rare_rows: "ラベルの件数が少なすぎて判断できない行: {rare:,}。"
  written: "リスト（{listed:,} 行）の保存先: {file}"
  how_to_apply: ダッシュボードの「データ」タブで確認するか、apply=true を追加して、これらの行を新しいバージョンで修正してください。
  applied: "ラベル変更: {relabelled:,}。除外: {left_out:,}。ホールドアウトのため変更なし: {likely_wrong_held_out:,}。学習時の指定: dataset={entries}"
  outdated: このチェックの後に、ファイルかホールドアウトの行が変わりました。一括修正の前に再チェックしてください。
  bulk: "{count:,} 件を一括修正"
  bulk_help: 確信度の高い候補は採用し、それ以外の行は除外します。スコアが偏らないよう、ホールドアウトの行はそのままにします。元のファイルは変更されません。
  bulk_done: 誤りの疑いがある学習用の行を修正しました。次のランは新しいバージョンで学習します。
  undo_bulk: すべて元に戻す
  doubtful: これらのラベルは正しい可能性も十分ありますが、分類器は別のラベルを選んでいます。
  row: "{row} 行目"
  held_out: ホールドアウト
  held_out_help: この行はスコアの測定に使われます。候補に頼らず、自分で読んで判断してください。
  rare: 少数のラベル
  no_labels: なし
  position: "{count:,} 件中 {first:,}〜{last:,} 件 · {decided:,} 件確認済み"
  columns:
    row: 行
    text: テキスト
    given: ラベル
    suggested: 候補
    wrong: 誤りの可能性
  actions:
    accept: 採用
    keep: 維持
    pick: その他…
    leave_out: 除外
    reopen: 元に戻す
  decisions:
    kept: 維持
    relabelled: 変更済み
    left_out: 除外済み
  picker:
    title: ラベルを選択
    find: ラベルを検索
    save: 保存
    cancel: キャンセル
  changes:
    one: "{row} 行目のラベル"
    bulk: "誤りの疑いがあるラベル: {count} 件"
    relabelled: 元のラベルは {label}
    by_model: モデルがラベルを変更（元は {label}）
    left_out: ラベル {label} に誤りの疑い

problems:
  suspects_no_labels:
    cause: データの回答がラベルではないため、チェックする対象がありません。
    remedy: "ラベルが別の列にある場合は、columns: {{prompt: text, response: category}} のように指定してください。"
  suspects_all_rare:
    cause: 異なる学習行が {fewest} 行あるラベルがないため、同じラベルのほかの行と照合できません。
    remedy: 行を追加するか、どの列がラベルとして読み込まれているか確認してください。
  suspects_one_label:
    cause: すべての行のラベルが同じため、疑わしいものを見分けられません。
    remedy: どの列がラベルとして読み込まれているか確認してください。
  suspects_images:
    cause: 行に画像がありますが、誤ラベルの検出にはテキストしか使えません。
    remedy: 代わりに「データ」タブで行を確認してください。
  suspects_without_encoder:
    cause: "{model} をロードできなかったため、TF-IDF だけを使いました。検出できる誤ラベルは少なくなります。{reason}"
    remedy: ネットワークに接続して再チェックするか、encoder に文エンコーダーのフォルダーを指定してください。
  suspects_sampled:
    cause: "{total} 行のうち、ランダムに選んだ {rows} 行をチェックしました。"
    remedy: 時間をかけてさらにチェックするには、max_checked_rows を増やして tuneboard suspects を実行してください。
  suspects_weak:
    cause: 分類器とラベルの一致率は {agreement} で、最頻のラベルを答えるだけでも {commonest} です。誤ラベルを見落としている可能性があります。
    remedy: ラベルを決める情報がテキスト列にあるか確認してください。行を増やすか、大きなエンコーダーを使うと改善することもあります。
  suspects_pick_one:
    cause: このデータのラベルは、各行に 1 つです。
    remedy: リストから 1 つ選んでください。
  suspects_not_editable:
    cause: "{file} の {row} 行目のセルには、ここではこれらのラベルを設定できません。"
    remedy: 「行一覧」でその行を修正するか、除外してください。
  suspects_list_changed:
    cause: その間にリストかデータが変更されたため、何も行いませんでした。
    remedy: 現在のリストを確認してください。
  predict_texts_truncated:
    cause: "分類器が読める長さを超えたテキストは、先頭部分だけでラベル付けされました: {count} 件（行 {rows}）。"
    remedy: "該当する行を確認してください。より長く読むには、cutoff_len を大きくして学習するか、ModernBERT などコンテキストの長いモデルを使ってください。"
  usage:
    cause: 'コマンドが正しくありません: {reason}。'
    remedy: '{command} --help を参照してください。'
  bad_override:
    cause: 「{argument}」はオプションと値の組になっていません。
    remedy: learning_rate=1e-4 のように key=value の形で書いてください。
  workspace_is_file:
    cause: '{path} がファイルのため、ワークスペースを作成できません。'
    remedy: --workspace または TUNEBOARD_HOME でフォルダーを指定してください。
  port_unusable:
    cause: 'ポート {port} を使用できません: {reason}。'
    remedy: ダッシュボードが起動済みならそれを開き、そうでなければ --port で別のポートを指定してください。
  allow_missing:
    cause: '{path} はフォルダーではありません。'
    remedy: --allow には既存のフォルダーを指定してください。
  config_missing:
    cause: 設定ファイル {path} がありません。
    remedy: パスを確認してください。設定ファイルは、model_name_or_path と dataset を記述した YAML ファイルです。
  config_syntax:
    cause: 'YAML の {line} 行目が正しくありません: {reason}。'
    remedy: '各オプションは「key: value」の形で書き、インデントにはスペースを使い、コロンを含む文字列は引用符で囲んでください。'
  config_not_mapping:
    cause: YAML がオプションを並べた形式になっていません。
    remedy: 'dataset: tickets.csv のように、1 行に 1 つずつオプションを書いてください。'
  config_repeats_key:
    cause: '{key} が 2 回指定されています（2 回目は {line} 行目）。'
    remedy: どちらか一方だけ残してください。
  config_nested:
    cause: '{key} の値のネストが深すぎます。'
    remedy: 設定はフラットな形式です。各オプションを 1 行ずつ行頭から書いてください。
  unknown_key:
    cause: '{key} というオプションはありません。'
    remedy: 削除してください。TRL のトレーナーの引数であれば、extra_args の下に書いてください。
  unknown_key_near:
    cause: '{key} というオプションはありません。'
    remedy: '{nearest} の誤りではありませんか？'
  option_required:
    cause: 「{label}」（{key}）が指定されていません。
    remedy: ランにはモデルとデータが必要です。
  prompt_and_history:
    cause: train_on_prompt は全ターンを学習し、mask_history は最後のターンだけを学習します。
    remedy: どちらかをオフにしてください。
  stream_needs_steps:
    cause: ストリームは長さが不明なため、エポック数を数えられません。
    remedy: max_steps を設定してください。
  weights_count:
    cause: データセットは {sets} 個ですが、interleave_probs の重みは {weights} 個です。
    remedy: dataset の項目ごとに重みを 1 つ指定してください。
  weights_unused:
    cause: concat では interleave_probs が無視されます。
    remedy: mix_strategy を auto のままにするか、重みを削除してください。
  template_no_slots:
    cause: 行テンプレートに列が指定されていません。
    remedy: '「質問: {{{{text}}}}」のように、列名を二重の波括弧で囲んでください。'
  marker_not_once:
    cause: 回答マーカー {marker} は、行テンプレートにちょうど 1 回含まれている必要があります。
    remedy: テンプレートの、回答が始まる箇所からコピーしてください。
  pattern_too_slow:
    cause: パターン {rule} の照合に、1 件の回答で {seconds} 秒を超える時間がかかりました。
    remedy: パターンを単純にしてください。多くの場合、(a|aa)+ のような繰り返しの入れ子が原因です。
  bad_pattern:
    cause: 'ルール {rule} は正しいパターンではありません: {reason}。'
    remedy: 修正するか、スラッシュを外してマーカーとして使ってください。
  option_too_long:
    cause: '{key} が長すぎます。'
    remedy: 100 文字以内にしてください。
  bad_value:
    cause: 「{label}」（{key}）に {value} は指定できません。
    remedy: '指定できる値: {expects}'
  rate_too_high:
    cause: 学習率 {rate} では、ほぼ確実にモデルが壊れます。
    remedy: "マイナス記号が抜けていないか確認してください。5e-4 は 0.0005 です。"
  no_effect:
    cause: '{other} が {value} のため、{key} は効果がありません。'
    remedy: どちらかを削除してください。
  both_precisions:
    cause: bf16 と fp16 が両方オンになっています。
    remedy: どちらかをオフにするか、両方とも auto にしてください。
  full_float16:
    cause: float16 の重みは更新がオーバーフローするため、フルファインチューニングできません。
    remedy: dtype は auto のままにし、混合精度を使うには fp16 を設定してください。
  fractional_count:
    cause: val_size の {value} は、割合でも件数でもありません。
    remedy: 0.1 のような 1 未満の割合か、整数のサンプル数を指定してください。
  bad_run_name:
    cause: ラン名が空白か、制御文字を含んでいます。
    remedy: 表示できる文字で 1 行の名前を付けてください。
  extra_is_option:
    cause: '{key} は Tuneboard 自体のオプションです。'
    remedy: extra_args の外に移してください。
  extra_is_reserved:
    cause: トレーナーの {key} は Tuneboard が管理します。
    remedy: extra_args から削除してください。Hub のトークンは環境変数 HF_TOKEN に設定します。
  extra_unknown:
    cause: TRL のトレーナーに {key} という引数はありません。
    remedy: '{nearest} の誤りではありませんか？'
  trainer_refuses:
    cause: 'トレーナーがこの設定を受け付けません: {reason}'
    remedy: 指摘された設定を変更してください。
  bad_path:
    cause: パスが正しくありません。
    remedy: 制御文字を含まない、より短い名前にしてください。
  path_outside:
    cause: '{path} は、このページから使えるフォルダー（{roots}）の外にあります。'
    remedy: これらのフォルダー内の場所を使うか、--allow FOLDER を付けてダッシュボードを再起動してください。
  no_permission:
    cause: '{path} へのアクセス権がありません。'
    remedy: アクセス権を変更するか、別の場所を選んでください。
  file_in_the_way:
    cause: '{path} はフォルダーではなくファイルです。'
    remedy: 新規または空のフォルダーを選んでください。
  folder_in_use:
    cause: '{path} は空ではありません。Tuneboard は既存の内容を上書きしません。'
    remedy: 新規または空のフォルダーを選んでください。
  folder_has_run:
    cause: '{path} にはすでにランがあります。'
    remedy: 別の名前かフォルダーを選ぶか、そのランを再開するか、overwrite_output_dir を設定して置き換えてください。
  folder_has_live_run:
    cause: '{path} は実行中のランが使用しています。'
    remedy: 別の名前かフォルダーを選ぶか、先にそのランを中止してください。
  folder_has_input:
    cause: このランが {input} を読み込むため、{path} は置き換えられません。
    remedy: 別の名前かフォルダーを選んでください。
  folder_in_run:
    cause: '{path} はラン {run} の中にあるため、そのランと一緒に削除または置換されてしまいます。'
    remedy: そのランの外のフォルダーを選んでください。
  folder_is_workspaces:
    cause: '{path} は Tuneboard が別の用途に使っています。'
    remedy: その中か別の場所に、新しいフォルダーを指定してください。
  run_replaced:
    cause: このフォルダーにあった以前のランを {path} に移動しました。
    remedy: 不要になったら、移動先で削除してください。
  mend_hub:
    cause: "{name} は Hub 上にあります。編集できるのは、このマシンのファイルだけです。"
    remedy: Parquet か JSON のファイルをダウンロードし、それをデータとして選んでください。
  mend_file_changing:
    cause: 読み込み中に {name} が変更されました。
    remedy: 保存が終わってから、もう一度試してください。
  mend_not_stored:
    cause: "行を {path} に保存できませんでした: {reason}。"
    remedy: 空き容量を増やして、もう一度試してください。
  mend_row_gone:
    cause: "{name} が変更され、編集対象の行がなくなっています。何も編集していません。"
    remedy: 現在の行を確認して、編集し直してください。
  mend_edited_meanwhile:
    cause: "その間に誰かが {column} を変更しました。現在の値: {value}"
    remedy: 自分の内容で置き換えるにはもう一度保存し、この値を残すにはキャンセルしてください。
  mend_bad_json:
    cause: "{column} が正しい JSON ではありません: {reason}。"
    remedy: 修正して、もう一度保存してください。
  newer_version:
    cause: "{name} は「データ」タブで編集されていますが、このランには反映されていない編集があります。"
    remedy: 編集後の行を使うには、dataset を {entry} にしてください。
  versions_needed:
    cause: "{other} がこのデータのバージョンを使用しています。"
    remedy: 先にそれを削除してください。チェックなどのジョブの場合は、終了するまでお待ちください。
  edits_damaged:
    cause: "{path} が Tuneboard の書き込んだ内容と異なるため、このデータの編集を読み込めません。"
    remedy: バックアップから復元してください。編集なしで続けるには、そのフォルダーを versions/ の外に移してください。
  mend_no_rows:
    cause: "{name} のすべての行が除外されています。"
    remedy: 「データ」タブの「行一覧」で、いくつかの行の除外を解除してください。
  version_damaged:
    cause: "{file} の {line} 行目が、Tuneboard の書き込んだ内容と異なります。"
    remedy: バージョンのファイルは直接編集できません。「データ」タブからそのバージョンをダウンロードして編集してください。
  data_missing:
    cause: '{path} というファイルやフォルダーはありません。'
    remedy: パスを確認してください。Hub ID は owner/name の形式です。登録名を使うには dataset_dir が必要です。
  data_missing_near:
    cause: '{name} はファイルではなく、dataset_info.json にもありません。'
    remedy: '{nearest} の誤りではありませんか？'
  folder_has_no_data:
    cause: '{path} にデータファイルがありません。'
    remedy: '対応形式（gzip 圧縮も可）: {formats}'
  files_left_out:
    cause: フォルダー内の {count} 個のファイルは読み込まれません（{files}）。
    remedy: 表に添えられたメモ、ほかの形式、無視する指定のファイルは除外されます。使うにはファイルを個別に指定してください。
  registry_entry:
    cause: '{path} のエントリー {name} は使用できません。'
    remedy: file_name または hf_hub_url を指定してください。columns と tags はマッピングで書きます。
  hub_set_unknown:
    cause: データ {name} は、パス、登録名、Hugging Face Hub のデータセットのいずれにも見つかりませんでした。
    remedy: スペルを確認してください。非公開またはアクセス制限付きのデータセットは、利用条件に同意して HF_TOKEN を設定してください。
  hub_set_unusable:
    cause: 'Hub のデータセット {name} を読み込めません: {reason}'
    remedy: owner/name:subset@split の形でサブセットとスプリットを指定してください。
  data_type:
    cause: '{file} は Tuneboard が読み込める形式ではありません。'
    remedy: '次のいずれかの形式で保存してください（gzip 圧縮も可）: {formats}'
  data_damaged:
    cause: '{file} は途中で切れているか、内容が拡張子と一致しません（{reason}）。'
    remedy: 保存またはダウンロードし直してください。
  row_too_large:
    cause: '{file} の {row} 行目が上限の {limit} 文字を超えています。'
    remedy: 複数の行に分けるか、閉じていない引用符や括弧がないか確認してください。
  workbook_too_large:
    cause: '{file} は展開すると上限の {limit} GiB を超えます。'
    remedy: CSV で保存してください。
  which_sheet:
    cause: '{file} のどのシートを読み込むか判断できません。シート: {sheets}。'
    remedy: いずれかを選んでください。
  sheet_missing:
    cause: "{file} に {sheet} というシートはありません。シート: {sheets}。"
    remedy: いずれかを選んでください。
  which_header:
    cause: "{file} のどの行が列名か判断できません。"
    remedy: header_row でその行を指定してください。
  header_row_empty:
    cause: "{file} の {row} 行目は空のため、ヘッダーにできません。"
    remedy: 列名のある行を header_row で指定してください。
  formulas_not_computed:
    cause: "{file} の列 {column} に、未計算の数式があります（最初はセル {cell}）。"
    remedy: ブックを Excel か LibreOffice で開き、再計算して保存してください。
  rows_hidden:
    cause: "{file} の {count} 行は、フィルターで除外されているか非表示のため、読み込まれません（{rows}）。"
    remedy: これらも読み込むには read_hidden_rows を設定してください。
  text_has_tabs:
    cause: "{file} は全行にタブがありますが、ヘッダーらしい行がないため、プレーンテキストとして読み込みます。"
    remedy: 表であれば header_row を設定してください。
  password_protected:
    cause: "{file} はパスワードで保護されています。"
    remedy: ファイルを開き、パスワードなしのコピーを保存してください。
  pdf_scan:
    cause: "{file} はスキャンです。ページが画像のため、読み取れるテキストがありません。"
    remedy: OCRmyPDF や Acrobat などの OCR ソフトでテキストを付けるか、印刷元の文書を使ってください。
  pdf_garbled:
    cause: "{file} はフォントに文字の対応情報がないため、テキストが文字化けします。"
    remedy: 元の文書からエクスポートし直すか、ocrmypdf --force-ocr などの OCR で読み取ってください。
  pdf_glyphs_left_out:
    cause: "{file} の一部の記号は、フォントに対応する文字がないため省かれます。ページ: {pages}。"
    remedy: 数式などで必要な場合は、PDF をエクスポートし直すか、元の文書を使ってください。
  old_word_file:
    cause: "{file} は Word の旧形式（.doc）のため、Tuneboard では読み込めません。"
    remedy: Word か LibreOffice で開き、.docx で保存してください。
  embedded_document:
    cause: "{file} には別の文書が埋め込まれており、そのテキストは省かれます。"
    remedy: Word で開いて保存し直すと、2 つが統合されます。
  document_has_no_text:
    cause: "{file} にテキストがありません。"
    remedy: 文字が画像になっている場合は、OCR ソフトを使ってください。スクリプトで内容を表示する Web ページなら、PDF に印刷してください。
  document_too_large:
    cause: "{file} の内容が、上限の {limit} を超えています。"
    remedy: 分割するか、プレーンテキストで保存してください。
  lfs_pointer:
    cause: "{file} は Git LFS のポインターで、データの実体ではありません。"
    remedy: リポジトリで git lfs pull を実行するか、ファイル本体をダウンロードしてください。
  web_page:
    cause: "{file} は保存された Web ページ（HTML）で、データファイルではありません。"
    remedy: ページの Raw や Download のリンクから、ファイル本体をダウンロードしてください。表計算ソフトで開ける場合は、そこから .xlsx で保存してください。
  zip_unreadable:
    cause: "{file} を展開できません（{reason}）。"
    remedy: ダウンロードか圧縮をやり直すか、自分で展開してフォルダーを指定してください。
  zip_too_large:
    cause: "{file} は展開すると {size} になり、上限の {limit} を超えます。"
    remedy: 自分で展開して、フォルダーを指定してください。
  zip_too_many:
    cause: "{file} には {count} 個のファイルがあり、上限の {limit} 個を超えています。"
    remedy: 自分で展開して、フォルダーを指定してください。
  zip_entry_outside:
    cause: "{file} に、リンクまたは外部を指すパスがあります: {entry}"
    remedy: ファイルのあるフォルダー内から、ファイル本体を圧縮してください。
  which_encoding:
    cause: "{file} は Unicode ではなく、文字コードを判断できません。"
    remedy: 文字化けしていないものを選んでください。どれも違う場合は、dataset_encoding で指定するか、UTF-8 で保存してください。
  not_unicode:
    cause: "{file} は Unicode ではなく、{line} 行目からは文字コードを判断できません。"
    remedy: UTF-8 で保存してください。
  mixed_encodings:
    cause: "{file} は一部が UTF-8 ですが、{line} 行目は違います:「{sample}」。該当する行は {count} 行です。"
    remedy: それらの文字を入力し直し、UTF-8 で保存してください。複数のファイルを連結したものなら、別々に指定してください。
  one_sheet_read:
    cause: '{file} はシート {sheet} だけを読み込みます。ほかのシートには該当する列がありません。'
    remedy: 別のシートを読み込むには、sheet で指定してください。
  json_columns_too_large:
    cause: "{file} は列単位で保存された表で、この形式の上限の {limit} 文字を超えています。"
    remedy: 行単位で保存してください。pandas では to_json(path, orient="records", lines=True) です。
  json_several_lists:
    cause: '{file} には行のリストが複数あります。'
    remedy: 読み込むリストを選んでください。
  mapping_not_used:
    cause: '{file} には指定された列がないため、ファイル自体の列名に従って読み込みます。'
    remedy: 意図と異なる場合は、列名を修正してください。
  fewer_rows:
    cause: '{name} から {count} 行を使う指定ですが、{rows} 行しかありません。'
    remedy: 全行を 1 回ずつ使います。繰り返すには interleave_probs で重みを指定してください。
  chosen_only:
    cause: '{name} は選好ペアのデータです。採用回答だけを学習し、不採用回答は使いません。'
    remedy: 両方から学習するには、ステージ dpo を選んでください。
  template_all_trained:
    cause: 行テンプレートに回答マーカーがないため、回答だけでなくプロンプトも学習されます。
    remedy: response_template に、回答の直前の文字列を設定してください。
  marker_unused:
    cause: '{name} は回答がすでに分かれているため、回答マーカーは効果がありません。'
    remedy: response_template を削除してください。
  marker_repeats:
    cause: 回答マーカーを複数含むテキストが {count} 件あります（{where}）。最後のマーカー以降だけが学習されます。
    remedy: 1 回だけ現れるマーカーを選ぶか、複数ターンは会話形式で書いてください。
  placeholders:
    cause: '{{{{name}}}} または {{{{author}}}} を含むサンプルが {count} 件あり、そのまま学習されてしまいます（{where}）。'
    remedy: model_name と model_author を設定してください。
  unanswered:
    cause: 末尾のターンに回答がない会話が {count} 件あり、そのターンは除外されます（{where}）。
    remedy: 回答を追加してください。回答が別の列にある場合は、columns の response にその列を指定してください。
  format_not_applied:
    cause: '{file} のセル {cell} は、表示形式 {format} を適用せず {value} として読み込まれます。同様のセルがほかにもある可能性があります。'
    remedy: 表示どおりに学習させるには、シートを CSV で保存してください。
  control_codes:
    cause: NUL 文字やターミナルのカラーコードを含むサンプルが {count} 件あります（{where}）。
    remedy: 学習させる意図がなければ、「データ」タブの「チェック」または tuneboard check --cure control_codes で削除できます。
  text_beside_call:
    cause: ツール呼び出しに添えたテキストがチャットテンプレートで欠落するサンプルが {count} 件あります（{where}）。
    remedy: そのテキストも学習するには、tools_prompt を hermes か react にしてください。
  tools_rewritten:
    cause: '{count} 件のサンプルは、ツールや呼び出しをチャットテンプレートで表現できないため、Hermes 形式のテキストに変換されます（{where}）。'
    remedy: 学習済みモデルにも同じ形式でプロンプトを与えてください（docs/tokens.md を参照）。形式は tools_prompt で選べます。
  reasoning_inline:
    cause: チャットテンプレートに思考過程の欄がないため、<think> タグで囲んで回答の先頭に入れます。
    remedy: 学習済みモデルの回答にも、このタグが含まれるようになります。
  reasoning_dropped:
    cause: "思考がオフのため、{count} 件のサンプルの推論を除外します（{where}）。"
    remedy: "推論も学習するには enable_thinking を true にしてください。"
  calls_unreadable:
    cause: "チャットテンプレートのツール呼び出しの形式を Tuneboard は読み戻せません：{count} 件（{where}）。"
    remedy: "学習は正しく行われますが、チャットと serve はテキストとして返します。ツール呼び出しとして受け取るには tools_prompt を hermes にしてください。"
  parallel_calls_as_text:
    cause: "複数のツールを同時に呼び出す回答がありますが、チャットテンプレートは呼び出しを 1 つしか扱えません。そのため、この実行ではすべてのツールと呼び出しを Hermes 形式のテキストで書きます。"
    remedy: "対応は不要です。チャット、serve、評価、エクスポートも同じ形でプロンプトを作ります。"
  tool_not_given:
    cause: "tool_choice で指定されたツールが tools にありません。"
    remedy: "そのツールを tools に追加するか、tool_choice を auto にしてください。"
  constraint_unsupported:
    cause: "回答をこのスキーマに制約できません: {reason}。"
    remedy: スキーマのその部分を削除するか、単純にしてください。
  constraint_endless:
    cause: このスキーマに合う {limit} 文字以内の回答が見つかりませんでした。
    remedy: 最小長を小さくし、すべての再帰が終了するようにしてください。
  schema_too_large:
    cause: スキーマが上限（{characters} 文字、入れ子 {depth} 階層、1 オブジェクトあたり {keys} キー）のいずれかを超えています。
    remedy: 一度に求める内容を減らすか、繰り返す部分を $defs にまとめてください。
  schema_too_many_references:
    cause: スキーマが {count} 個の定義を参照しており、安全にコンパイルできる数を超えています。
    remedy: 1 回しか使わない定義はその場に書くか、一度に求める内容を減らしてください。
  schema_missing:
    cause: タイプが json_schema の response_format に json_schema がありません。
    remedy: name と schema を含む json_schema を指定してください。
  no_answer_format:
    cause: "{model} には回答形式がありません。ここでラベルや JSON を学習したモデルではありません。"
    remedy: response_format に json_schema を指定してください。
  top_logprobs_alone:
    cause: top_logprobs には logprobs が必要です。
    remedy: logprobs を true にしてください。
  call_malformed:
    cause: "モデルにツールを呼び出させましたが、呼び出しの形式が不正です：{text}"
    remedy: "温度を指定して再度試すか、このツールの呼び出しでモデルを学習してください。"
  duplicates:
    cause: ほかと完全に重複するサンプルが {count} 件あります（{where}）。
    remedy: 重みを増やす意図がなければ、「データ」タブの「チェック」または tuneboard check --cure duplicates で除外できます。
  near_duplicates:
    cause: ほかとほぼ同じで、回答も同じサンプルが {count} 件あります（{where}）。
    remedy: 学習にはほとんど役立ちません。「データ」タブの「チェック」または tuneboard check --cure near_duplicates で、確認して除外できます。
  test_overlap:
    cause: プロンプトがテストデータにもある学習サンプルが {count} 件あります（{where}）。
    remedy: 「評価」は、該当するテストの行をスキップします。採点に使うには、「データ」タブの「チェック」または tuneboard check --cure overlap で、これらのサンプルを学習から除外してください。
  near_overlap:
    cause: 検証やテストの行とほぼ同じ学習サンプルが {count} 件あります（{where}）。
    remedy: スコアが実際より良く見えます。「データ」タブの「チェック」または tuneboard check --cure near_overlap で学習から除外できます。
  cure_outdated:
    cause: このチェック結果はデータの最新バージョンのものではないため、何も変更しませんでした。
    remedy: 最新バージョンに切り替えて、そのチェック結果を使ってください。
  conflicts:
    cause: 同じプロンプトで回答が異なるサンプルが {count} 件あります（{where}）。
    remedy: 自由記述では、良い回答が複数あることもあります。正しい回答が 1 つだけなら、「データ」タブの「チェック」で選んでください。
  overlap:
    cause: プロンプトが学習データにも含まれる検証サンプルが {count} 件あります（{where}）。
    remedy: 検証損失が実際より良く見えます。別の行で検証するか、「データ」タブの「チェック」でこれらを学習から除外してください。
  overlap_left_out:
    cause: プロンプトが学習にも使われるため、検証サンプル {count} 件を除外します（{where}）。
    remedy: 検証に使うには、「データ」タブの「チェック」または tuneboard check --cure overlap で学習から除外してください。
  stream_withheld:
    cause: ストリームの {count} 行は、プロンプトが検証用の行と同じため、学習しませんでした（{where}）。
    remedy: 対応は不要です。これらを学習すると、検証損失が実際より良く見えてしまいます。
  corrections_need_run:
    cause: 修正できるのは、ここで学習したランの回答だけです。
    remedy: そのようなランを選んでください。
  corrections_need_new_job:
    cause: 以前のリリースでは行を保存していなかったため、これらの行は修正できません。
    remedy: もう一度、評価または予測を実行してください。
  corrections_not_for_stage:
    cause: ステージ {stage} の行は、プロンプトと 1 つの正解の組ではないため、ここでは修正できません。
    remedy: 「データ」タブで行を編集してください。
  corrections_not_streamed:
    cause: このランはデータをストリーミングしており、追加した行に到達しない可能性があるため、ここでは修正できません。
    remedy: ストリーミングなしで学習してください。
  correction_empty:
    cause: 回答が空です。
    remedy: 入力するか、選択してください。
  correction_not_json:
    cause: このランは JSON で回答しますが、この回答はその形式の JSON ではありません。
    remedy: 引用符、カンマ、括弧を確認してください。
  correction_unfit:
    cause: "{file} には追加できません: {reason}。"
    remedy: 回答を変更するか、「データ」タブで行を追加してください。
  made_rows:
    cause: "学習サンプル {total} 件のうち {count} 件はモデル生成です。生成元: {teachers}。"
    remedy: いくつか読んで確認してください。モデルは教師の誤りも学習します。
  validation_is_made:
    cause: 検証サンプル（{count} 件）はモデル生成です。そのスコアが示すのは教師との一致度で、回答の正しさではありません。
    remedy: 正しさを測るには、実データの行を追加するか、eval_dataset に指定してください。
  validation_is_reworded:
    cause: 'ホールドアウトした質問: {count}。どれも、ほかの言い回しで学習する事実を新しい言い回しで尋ねるため、データが少なくても取り分けられます。回答は教師によるものです。'
    remedy: 独自の質問でテストするには、eval_dataset に指定してください。
  too_few_wordings:
    cause: ホールドアウトしたサンプルは {wanted} 件ではなく {held} 件だけです。1 つの事実から取り分ける言い回しは最大 1 つで、明らかに異なる別の言い回しで学習する場合に限ります。
    remedy: wordings_per_question を増やして質問を生成するか、eval_dataset を指定してください。
  too_few_real_rows:
    cause: 何もホールドアウトしません。実データは {real} 行ですが、分割には {fewest} 行が必要です。モデル生成の行では代用しません。
    remedy: 実データの行を追加するか、eval_dataset を指定してください。生成した行で検証するには、実データの行の train_only 列を yes にしてください。
  real_rows_claimed:
    cause: ホールドアウトするサンプルは、{wanted} 件ではなく {held} 件だけです。ほかの実データの行は、学習用に固定されているか、生成した行のコピー元や派生元です。
    remedy: eval_dataset を指定するか、この val_size で行を生成し直してください。
  moved_left_out:
    cause: 学習データに移ったため、検証サンプル {count} 件を除外します（{where}）。
    remedy: 対応は不要です。修正されたか、train_only が指定されている行です。
  sources_left_out:
    cause: 学習する行の生成元になっているため、検証サンプル {count} 件を除外します（{where}）。
    remedy: 検証に使うには、この eval_dataset を指定して行を生成し直してください。
  marked_left_out:
    cause: モデル生成か、train_only の指定があるため、検証サンプル {count} 件を除外します（{where}）。
    remedy: 対応は不要です。残りの行で検証します。
  made_from_test:
    cause: テストの行から派生しているため、モデル生成のサンプル {count} 件は学習しません（{where}）。
    remedy: 対応は不要です。学習すると、テストの結果が実際より良く見えてしまいます。
  too_few_prompts:
    cause: ホールドアウトできたのは {wanted} 件ではなく {held} 件だけです。同じプロンプトの行は同じ側にまとめますが、プロンプトの種類が少なすぎます。
    remedy: 別のプロンプトの行を追加するか、eval_dataset を指定してください。
  prompts_trained_before:
    cause: ホールドアウトできたのは {wanted} 件ではなく {held} 件だけです。ほかのプロンプトは、このランの開始点のモデルがすでに学習しています。
    remedy: 新しいプロンプトの行を追加するか、eval_dataset を指定してください。
  trained_prompts_unknown:
    cause: ラン {run} にはプロンプトの記録がなく、データも失われたか変更された可能性があります。未学習とみなした行の一部が、学習に使われていたかもしれません。
    remedy: 確かなスコアを得るには、そのランのデータに一度も含まれていない行で評価してください。
  few_trained:
    cause: 学習対象のトークンが全体の {share} しかありません。
    remedy: 回答列が正しいか確認してください。プロンプトを短くすると学習が速くなります。
  no_rule_matched:
    cause: loss_scale のどのルールにも、一致する回答がありません。
    remedy: マーカーのスペルを確認してください。ツール呼び出しに react のルールを使うには、tools_prompt を react にする必要があります。
  stream_audited:
    cause: ストリーミングのため、各データセットの先頭 {rows} 行だけをチェックしました。検証データと回答例は先頭から取り、シャッフルはバッファー内で行います。
    remedy: ソート済みのファイルは、事前にシャッフルしてください。以降の使用できない行はスキップし、件数を記録します。
  long_refused:
    cause: 最大シーケンス長（cutoff_len {cutoff}）を超えるサンプルが {count} 件あります（{where}）。
    remedy: cutoff_len を {needed} に上げるか、long_examples を truncate か drop にしてください。
  not_text:
    cause: '{file} はテキストファイルではありません。'
    remedy: UTF-8 のテキストとして保存してください。ブックやアーカイブは、名前を変えても変換されません。
  bad_encoding:
    cause: '{file} の {line} 行目に、{encoding} として読めないバイトがあります。'
    remedy: UTF-8 で保存し直すか、dataset_encoding で文字コードを指定してください。
  guessed_encoding:
    cause: '{file} は Unicode ではありません。{encoding} として読み込んだ結果は「{sample}」です。'
    remedy: 文字化けしている場合は、UTF-8 で保存するか、dataset_encoding で文字コードを指定してください。
  unknown_encoding:
    cause: '{encoding} という文字コードはありません。'
    remedy: cp1250、latin-1、gbk など、Python が認識できる名前を指定してください。
  data_empty:
    cause: '{file} にサンプルがありません。'
    remedy: 表にはヘッダーとその下のデータ行が、JSON にはサンプルごとに 1 つのオブジェクトが必要です。
  data_unreadable:
    cause: '{file} のどの行も読み込めません。{row} 行目: {reason}。'
    remedy: 表にはヘッダーとその下のデータ行が、JSON にはサンプルごとに 1 つのオブジェクトが必要です。
  csv_quotes:
    cause: '{file} の {row} 行目から始まるセルの引用符が、正しく閉じられていません。'
    remedy: セル全体を引用符で囲み、セル内の引用符は 2 つ重ねてください。
  json_syntax:
    cause: '{file} の {line} 行目が正しい JSON ではありません: {reason}。'
    remedy: その行を修正してください。
  column_repeats:
    cause: '{file} に {column} という名前の列が複数あります。'
    remedy: 1 つだけ残し、ほかは名前を変えるか削除してください。
  unknown_role:
    cause: 「{role}」は列に指定できる役割ではありません。
    remedy: '指定できる役割は {roles} です。{{prompt: text}} のように、役割を先に書きます。'
  column_missing:
    cause: '{file} に列「{column}」がありません。'
    remedy: 'このファイルの列: {found}。'
  role_takes_one:
    cause: 役割 {role} に指定できる列は 1 つだけです。
    remedy: "リストを指定できる役割: {roles}。"
  pair_columns_differ:
    cause: 採用回答と不採用回答で、列の数が異なります。
    remedy: 両方に同じフィールドを同じ順序で指定してください。
  column_named_twice:
    cause: "{role} のリストに、同じ列が 2 回あります。"
    remedy: 各列は 1 回だけ指定してください。
  answers_unclear:
    cause: "{file} の次の列のどれかに正解があるのか、判断できません: {columns}。"
    remedy: 列を選ぶか、正解がないことを指定してください。
  answers_not_found:
    cause: "{file} に正解が見つからないため、採点しません。次の列は使われていません: {columns}。"
    remedy: いずれかが正解の列なら、それを選んでください。行テンプレートを使う場合は、列名をテンプレートのプレースホルダーに合わせてください。
  prompt_incomplete:
    cause: "モデルの回答に {file} の次の部分が必要かどうか判断できません: {columns}。"
    remedy: プロンプトに含めるかどうか選んでください。
  label_ambiguous:
    cause: "{file} の label 列の意味を判断できません。{row} 行目の値は「{label}」です。"
    remedy: どう解釈するか選んでください。
  split_unclear:
    cause: "学習データかどうか判断できません: {files}。"
    remedy: 用途を選んでください。選んだ内容はオプション file_splits に保存されます。
  nothing_to_train_on:
    cause: "{name} のデータは、すべてホールドアウトまたは無視されています: {files}。"
    remedy: 学習データを追加するか、このデータで学習することを選んでください。
  held_out_unclear:
    cause: "{name} には、検証用やテスト用と判断できるファイルがありません。ファイル: {files}。"
    remedy: 使うファイルを指定してください。
  split_missing:
    cause: "{name} に {split} スプリットはありません。"
    remedy: "存在するスプリット: {splits}。"
  held_out_files_seen:
    cause: "{files} のプロンプトはすべて学習データにも含まれるため、正しいスコアが得られません。"
    remedy: このファイルを使わなければ、代わりにほかの行をホールドアウトします。または、該当する行を学習データから削除してください。
  validates_on_files:
    cause: "検証データとしてホールドアウトします: {files}。"
    remedy: ほかの行で検証するには eval_dataset か val_size を、これらを学習に使うには file_splits を設定してください。
  validates_on_sample:
    cause: "ホールドアウトし、ランダムに選んだ {count} 行を検証データにします: {files}。"
    remedy: 全行またはほかの行で検証するには、eval_dataset を設定してください。
  files_held_out:
    cause: "ホールドアウトし、学習には使いません: {files}。"
    remedy: テストデータでモデルを採点するには、「評価」に {name} を指定してください。学習に使うには file_splits を設定してください。
  columns_same:
    cause: 列 {column} がプロンプトと回答の両方に指定されています。
    remedy: 別々の列を選んでください。
  shape_unknown:
    cause: '{file} のどの列がプロンプトと回答か判断できません。列: {found}。'
    remedy: '列を選ぶか、設定に columns: {{prompt: NAME, response: NAME}} と書いてください。プレーンテキストなら {{text: NAME}} です。'
  shape_ambiguous:
    cause: '{file} には複数の読み込み方があります: {readings}。'
    remedy: '列を選ぶか、設定に columns: {{prompt: NAME, response: NAME}} と書いてください。'
  rows_dropped:
    cause: '{rows} 行中 {dropped} 行をスキップします。{reasons}。'
    remedy: 「データ」タブで修正または除外できます。同じタブまたは tuneboard check --json ですべて確認できます。
  too_many_dropped:
    cause: '{rows} 行中 {dropped} 行が使用できません。{reasons}。'
    remedy: 修正するか、max_dropped_share を上げて残りの行で学習してください。
  tokenizer_unfit:
    cause: トークナイザーに必要な文字がないため、このモデルは {rows} 行中 {dropped} 行を読み書きできません。{reasons}。
    remedy: 多言語モデルや、トークナイザーがすべての文字を扱える Qwen のようなデコーダーなど、別のモデルを選んでください。
  nothing_usable:
    cause: '{rows} 行すべてが使用できません。{reasons}。'
    remedy: 行を修正し、正しい列が読み込まれているか確認してください。
  cutoff_short:
    cause: cutoff_len {cutoff} では、{rows} 件中 {count} 件のサンプルが収まりません。
    remedy: モデルが対応していれば、全体が収まる {needed} まで cutoff_len を上げてください。
  context_short:
    cause: "{rows} 件中 {count} 件のサンプルが、モデルの上限の {cutoff} トークンを超えています。最長は {needed} トークンです。"
    remedy: コンテキストがより長いモデルを選ぶか、rope_scaling を設定するか、サンプルを短くしてください。残りだけで学習するには、long_examples を drop にしてください。
  memory_short:
    cause: "{rows} 件中 {count} 件のサンプルが、このマシンのメモリに収まる見込みの {cutoff} トークンを超えています。最長は {needed} トークンです。"
    remedy: LoRA、quantization_bit 4、より小さいモデルのいずれかでメモリを節約するか、cutoff_len を {needed} にしてそのまま試してください。残りだけで学習するには、long_examples を drop にしてください。
  answers_cut:
    cause: cutoff_len {cutoff} で切り詰められ、生成の終え方を教える EOS トークンを失う回答が {count} 件あります（{where}）。
    remedy: cutoff_len を上げるか（最長は {needed} トークン）、long_examples を whole にしてください。
  cutoff_held:
    cause: cutoff_len {wanted} はモデルのコンテキスト長を超えるため、{limit} を使います。
    remedy: 値を下げるか、rope_scaling を設定するか、コンテキストがより長いモデルを選んでください。
  validation_takes_all:
    cause: val_size で {total} 件すべてがホールドアウトされ、学習用のサンプルが残りません。
    remedy: 値を下げるか、0 にしてください。
  data_read_otherwise:
    cause: このランは以前のバージョンの Tuneboard で開始されましたが、データから同じトークンが得られなくなっています。ファイルが編集されたか、このバージョンでは読み込み方が異なります。開始時のトークンはキャッシュにありません。
    remedy: ファイルを編集した場合は、元に戻してください。そうでなければ、以前のバージョンで再開するか、{checkpoint} をモデルにして新しいランを開始し、学習内容を引き継いでください。
  sweep_data_changed:
    cause: トライアル {trial} が読み込んだ後に {name} が変更されたため、以降のトライアルをそれまでのものと比較できません。
    remedy: 元のデータに戻してスイープを再開するか、新しいスイープを開始してください。
  data_changed:
    cause: このランの開始後に、データまたはモデルのトークナイザーが変更されました。
    remedy: 元のファイルに戻して再開するか、新しいランを開始してください。
  model_folder_missing:
    cause: フォルダー {path} がありません。
    remedy: モデルの config.json があるフォルダーか、Hub ID を指定してください。
  model_unknown:
    cause: モデル {model} は、フォルダーとしても Hugging Face Hub 上にも見つかりませんでした。
    remedy: スペルを確認してください。Hub ID は owner/name の形式です。非公開のモデルは、HF_TOKEN を設定して Tuneboard を再起動してください。
  model_gated:
    cause: モデル {model} はアクセス制限付きで、アクセス権がありません。
    remedy: https://huggingface.co/{model} で利用条件に同意してから、「hf auth login」を実行するか HF_TOKEN を設定してください。
  model_no_revision:
    cause: モデル {model} にリビジョン {revision} はありません。
    remedy: 存在するブランチ、タグ、コミットを指定するか、model_revision を空欄にしてください。
  model_offline:
    cause: モデル {model} はフォルダーではなく、キャッシュにも揃っていません。また、HF_HUB_OFFLINE が設定されています。
    remedy: スペルを確認するか、HF_HUB_OFFLINE を解除してダウンロードしてください。
  hub_token_lacks_permission:
    cause: Hugging Face の fine-grained トークンに {name} を読む権限がありません。
    remedy: https://huggingface.co/settings/tokens でトークンを編集して公開 gated リポジトリの読み取りを許可するか、Read タイプのトークンを使ってください。{url} で規約への同意も必要です。
  hub_token_invalid:
    cause: Hugging Face Hub が {name} へのトークンを拒否しました。入力ミス、期限切れ、または失効です。
    remedy: https://huggingface.co/settings/tokens で新しく作成し、"hf auth login" を実行してください。HF_TOKEN が設定されているとそちらが優先されるため、変更して Tuneboard を起動し直してください。
  hub_access_not_granted:
    cause: "{name} は gated で、あなたの Hugging Face アカウントにはアクセスが許可されていません。"
    remedy: "\"hf auth whoami\" が示すアカウントで {url} の規約に同意してください。同意済みなら、作者が承認したかどうかがそのページに表示されます。"
  hub_forbidden:
    cause: "Hugging Face Hub が {name} の提供を拒否しました: {reason}"
    remedy: トークンのアカウントで {url} を開いてください。開ける場合は、トークンの権限と、プロキシや HF_ENDPOINT を確認してください。
  hub_rate_limited:
    cause: リクエストが多すぎるため、Hugging Face Hub が {name} の提供を制限しました。
    remedy: 5 分後に再試行してください。ログインしていないと同じアドレスの全員で上限を共有するため、"hf auth login" を実行してください。
  hub_down:
    cause: "{name} の取得中に Hugging Face Hub で障害が起きました: {reason}"
    remedy: 後で再試行し、https://status.huggingface.co を確認してください。HF_ENDPOINT を設定している場合は、そのサーバーの障害かもしれません。
  hub_set_gated:
    cause: データセット {name} は gated ですが、Hugging Face Hub にログインしていません。
    remedy: "{url} で規約に同意し、\"hf auth login\" を実行するか HF_TOKEN を設定してください。"
  hub_set_offline:
    cause: データ {name} はパスではなくキャッシュにもありません。Hub への接続は無効になっています。
    remedy: 綴りを確認するか、HF_HUB_OFFLINE と HF_DATASETS_OFFLINE を解除してダウンロードしてください。
  hub_unreachable:
    cause: '{model} の取得時に Hugging Face Hub に接続できませんでした: {reason}'
    remedy: ネットワークを確認して再試行するか、モデルのあるフォルダーを指定してください。
  model_no_config:
    cause: '{model} には読み込める config.json がないため、transformers でロードできません。'
    remedy: 元のモデルを選んでください。GGUF ファイルやアダプターは学習のベースにできません。
  model_no_weights:
    cause: '{model} に safetensors 形式や PyTorch 形式の重みがありません。'
    remedy: 元のモデルを選ぶか、ダウンロードし直してください。
  model_no_tokenizer:
    cause: '{model} にトークナイザーのファイルがありません。'
    remedy: モデルのトークナイザーを同じフォルダーに保存してください。
  model_not_causal:
    cause: '{model} は {kind} モデルで、テキストを生成しません。'
    remedy: テキストをラベルに分類するなら、ステージ classify で学習してください。それ以外はチャットモデルを選んでください。
  model_incomplete:
    cause: '{model} には {first} など {count} 個の重みがありません。'
    remedy: ダウンロードし直すか、テキスト生成用に保存されたモデルを選んでください。
  model_unloadable:
    cause: '{model} をロードできませんでした: {reason}'
    remedy: ファイルが壊れていないこと、因果言語モデルであることを確認してください。詳細はログにあります。
  model_needs_code:
    cause: '{model} には独自の Python コードが必要です。このコードはあなたの権限で実行されます。'
    remedy: コードを確認し、信頼できる場合は trust_remote_code を設定してください。
  remote_code_forbidden:
    cause: このダッシュボードでは、モデル独自のコードや報酬ファイルを実行できません。
    remedy: trust_remote_code をオフにするか、ターミナルを使うか、--allow-remote-code を付けてダッシュボードを起動してください。
  unknown_target:
    cause: このモデルには、LoRA で学習できる {target} という線形層がありません。
    remedy: '次から選んでください: {known}。'
  tokenizer_no_offsets:
    cause: モデルに fast トークナイザーがなく、トークンのオフセットが得られないため、回答とプロンプトを区別できません。
    remedy: tokenizer.json を含む版のモデルを選んでください。
  tokenizer_no_end:
    cause: モデルのトークナイザーに EOS トークンがないため、生成の終え方を学習できません。
    remedy: tokenizer_config.json に eos_token を設定するか、別のモデルを選んでください。
  template_missing:
    cause: テンプレートファイル {path} がありません。
    remedy: パスを確認してください。
  template_unknown:
    cause: '{name} という組み込みのチャットテンプレートはありません。'
    remedy: '{known} から選ぶか、.jinja ファイルを指定してください。空欄ならモデル付属のものを使います。'
  template_syntax:
    cause: 'チャットテンプレートの {line} 行目が正しい Jinja ではありません: {reason}'
    remedy: その行を修正してください。
  end_token_trained:
    cause: モデルが EOS トークン {token} を学習していないため、その埋め込みをアダプターと一緒に学習します。
    remedy: サービングの前にランをエクスポートしてください。この種のアダプターをロードできないサーバーもあります。
  base_file_changed:
    cause: "{model} のモデルが、このランの学習時と異なります。{file} の {key} が変更されています。"
    remedy: 元のファイルに戻すか、新しいランを開始してください。Hub のモデルは、キャッシュを削除すると再ダウンロードされます。
  base_value_changed:
    cause: "{model} のモデルが、このランの学習時と異なります。{file} の {key} が {before} から {after} に変わっています。"
    remedy: 元の値に戻すか、新しいランを開始してください。Hub のモデルは、キャッシュを削除すると再ダウンロードされます。
  outputs_changed:
    cause: 現在ロードしたランのロジットは学習時と {difference} の差があり、許容値 {allowed} を超えています。
    remedy: 学習後に、ランのファイル、ベース、ライブラリのいずれかが変わっています。ファイルを元に戻すか、run.json に記載のバージョンに戻してください。
  base_changed:
    cause: '{model} の重みが、このランのアダプターの学習時と異なります。'
    remedy: 元の重みに戻すか、新しいランを開始してください。
  no_compiler:
    cause: この GPU での学習には C コンパイラーと Python のヘッダーが必要ですが、どちらかがありません。
    remedy: インストールしてから再開してください（Debian と Ubuntu では gcc と python3-dev）。
  template_runs_away:
    cause: チャットテンプレートの実行が {seconds} 秒を超えるか、入れ子が深すぎるか、入力よりはるかに長いテキストを生成しています。
    remedy: 巨大なループや繰り返しがないか確認するか、chat_template で別のものを選んでください。
  template_broken:
    cause: '単純な質問と回答を整形できません: {reason}。'
    remedy: テンプレートを修正するか、chat_template で別のものを選んでください。
  template_drops_answer:
    cause: チャットテンプレートが質問または回答を出力しません。
    remedy: テンプレートを修正するか、chat_template で別のものを選んでください。
  plain_template:
    cause: モデルにチャットテンプレートがないため、簡易なテンプレートを使い、結果と一緒に保存します。
    remedy: 学習済みモデルには apply_chat_template でプロンプトを与えてください。chat_template で別のものも選べます。
  system_shared:
    cause: すべての会話でシステムプロンプトが同じため、ランのシステムプロンプトにします:「{system}」
    remedy: 対応は不要です。システムプロンプトのない会話には、「チャット」、serve、「評価」、エクスポートでこれが使われます。
  system_in_user:
    cause: モデルのチャットテンプレートにシステムプロンプトの欄がないため、最初のユーザーメッセージの先頭に入れます。
    remedy: モデルを使うときも同じ位置に入れてください。Tuneboard のチャットとエクスポートでは自動でそうなります。
  not_a_run:
    cause: '{path} は Tuneboard の学習ランのフォルダーではありません。'
    remedy: tuneboard runs で確認してください。
  run_unknown:
    cause: ワークスペース {workspace} にラン {run} はありません。
    remedy: tuneboard runs で確認するか、ランのフォルダーのパスを指定してください。
  run_unknown_near:
    cause: '{run} というランはありません。'
    remedy: '{nearest} の誤りではありませんか？'
  run_ambiguous:
    cause: '{run} という名前のランが複数あります。'
    remedy: 'いずれかのフォルダーを指定してください: {paths}'
  not_running:
    cause: '{run} は実行中ではありません（状態: {state}）。'
    remedy: 中止する必要はありません。
  still_running:
    cause: '{run} またはそのエクスポートがまだ実行中です。'
    remedy: 終了を待つか、先に中止してください。
  already_finished:
    cause: '{run} はすでに完了しています。'
    remedy: さらに長く学習するには、複製してエポック数を増やしてください。
  other_host:
    cause: '{run} は {host} で実行中です。'
    remedy: そのマシンから中止してください。
  record_restored:
    cause: "{path} {damage}。最後の正常なコピーを使います。"
    remedy: 対応は不要です。次の変更時に、破損したファイルは名前の先頭に damaged- を付けて同じ場所に残されます。
  record_rebuilt:
    cause: "{path} {damage}。残っていた内容とほかのファイルから再構築しました。"
    remedy: メモや警告が失われている可能性があり、学習後のベースモデルの変更も検出できないことがあります。次の変更時に、破損したファイルは名前の先頭に damaged- を付けて同じ場所に残されます。
  record_lost:
    cause: "{path} {damage}。ほかのファイルだけでは再構築できません。"
    remedy: ファイルを修正するか、バックアップから復元してください。または、これを削除して開始し直してください。
  folder_read_only:
    cause: "{path} は読み取り専用です。"
    remedy: その中のランは、一覧、表示、チャット、別のフォルダーへのエクスポートができます。それ以外の操作には、書き込み可能にするか、コピーを使ってください。
  best_trial_deleted:
    cause: 1 位のトライアル {name} は削除されています。スコアは {score} でした。
    remedy: 値はランキングに残っているため、学習し直せます。
  newer_format:
    cause: '{run} は新しいバージョンの Tuneboard で作成されています。'
    remedy: Tuneboard をアップグレードしてください。
  interrupted:
    cause: ランのプロセスがなくなりました。マシンが再起動したか、プロセスが強制終了された可能性があります。
    remedy: 「再開」で最新のチェックポイントから続行できます。
  worker_killed:
    cause: ワーカーが強制終了されました（SIGKILL）。多くの場合、システムのメモリ不足（OOM）が原因です。
    remedy: ほかのプログラムを閉じて再開してください。再発する場合は、モデルを小さくするか cutoff_len を下げてください。
  worker_crashed:
    cause: ワーカーがクラッシュしました（{signal}）。
    remedy: 「再開」で最新のチェックポイントから続行できます。再発する場合は、原因のライブラリがログに出ていないか確認してください。
  worker_exited:
    cause: ワーカーが理由を出力せず、ステータス {status} で終了しました。
    remedy: ログの末尾を確認してください。
  out_of_memory:
    cause: ランのメモリが不足しました（OOM）。
    remedy: ほかのプログラムを閉じて再開するか、LoRA、quantization_bit 4、より小さいモデルのいずれかを使ってください。
  example_too_large:
    cause: "{tokens} トークンのサンプルが、1 件だけで全層に勾配チェックポイントを使ってもメモリに収まりません（OOM）。"
    remedy: cutoff_len を下げるか、ほかのプログラムを閉じるか、LoRA、quantization_bit 4、より小さいモデルのいずれかを使ってください。
  fast_path_unsupported:
    cause: 高速モードはこのモデルに対応していません（{reason}）。
    remedy: 標準モードで実行します。遅くなりますが、学習内容は同じです。
  fast_path_leaks:
    cause: このモデルでは、同じマイクロバッチのサンプルどうしが互いを参照してしまいます。
    remedy: 標準モードで実行します。遅くなりますが、サンプルは分離されます。
  fast_path_differs:
    cause: 小さなバッチで、高速モードと標準モードの結果に差が出ました（相対差は損失 {loss}、勾配 {gradient}）。
    remedy: 標準モードで実行するため、遅くなります。
  fast_path_failed:
    cause: "実行の途中で高速モードにエラーが発生しました（{reason}）。"
    remedy: そのステップを標準モードでやり直し、以降も標準モードで続行します。遅くなりますが、学習内容は同じです。
  vllm_failed:
    cause: vLLM は使用しません（{reason}）。
    remedy: 代わりに Tuneboard 独自のエンジンで生成します。最初から vLLM を使わない場合は、TUNEBOARD_VLLM=0 を設定してください。
  fast_path_restart:
    cause: "実行の途中で高速モードにエラーが発生しました（{reason}）。"
    remedy: "実行は最後のチェックポイントから標準モードで続行します。遅くなりますが、学習内容は同じです。複数マシンの場合は手動で再開してください。"
  fast_path_bypassed:
    cause: extra_args の {key} には TRL 本来の計算処理が必要です。
    remedy: 標準モードで実行するため、遅くなります。
  no_cuda_graphs:
    cause: CUDA グラフは使用しません（{reason}）。
    remedy: CUDA グラフなしで続行します。遅くなりますが、学習内容は同じです。
  shift_attn_needs_fast_path:
    cause: シフトスパースアテンションには高速モードが必要ですが、このモデル、データ、またはオプションが原因で使えません。
    remedy: shift_attn をオフにしてください。または、fast_path をオン、flash_attn を auto のままにし、画像、重みのシャーディング、device_map、NEFTune、プロンプトチューニング、動的 RoPE を使わないでください。
  shift_attn_dropped:
    cause: ランは高速モードから切り替わりましたが、標準モードにはシフトスパースアテンションがありません。
    remedy: フルアテンションで続行します。計算は厳密ですが、時間がかかります。
  not_compiled:
    cause: モデルをコンパイルできませんでした。{reason}
    remedy: コンパイルなしで続行します。遅くなりますが、学習内容は同じです。
  extra_missing:
    cause: '{package} が必要ですが、インストールされていません。'
    remedy: '次のコマンドでインストールしてください: pip install ''tuneboard[{extra}]'''
  disk_full:
    cause: ディスクに空きがありません。
    remedy: 空き容量を確保してから、再開または再試行してください。保存済みのチェックポイントは無事です。
  disk_too_small:
    cause: ディスクの空きが足りません。チェックポイントと最終結果に {needed} GiB 必要ですが、空きは {free} GiB です。
    remedy: 空き容量を確保して再開するか、save_total_limit を下げるか、output_dir を別のディスクにしてください。
  float16_left:
    cause: このモデルの活性値は float16 の上限 65,504 を超えます。
    remedy: 代わりに {dtype} で計算します。bfloat16 のない GPU では遅くなります。
  float16_overflows:
    cause: "{key} は float16 を指定していますが、このモデルの活性値は 65,504 を超えてオーバーフローします。"
    remedy: "{key} を auto のままにすると、動作する精度が選ばれます。"
  float16_overflowed_step:
    cause: ステップ {step} で、モデルの数値が float16 の上限 65,504 を超えました。
    remedy: fp16 をオフにし、どの dtype も float16 にせずにやり直してください。それでも失敗する場合に限り、学習率が高すぎます。それ以前のチェックポイントは残っています。
  float16_overflowed_answer:
    cause: この回答の途中でモデルが float16 でオーバーフローしました。
    remedy: もう一度質問してください。以降はより範囲の広い dtype で計算します。
  engine_failed:
    cause: このモデルでは連続バッチ処理を使えません（{reason}）。
    remedy: transformers の generate で回答します。遅くなりますが、回答は同じです。
  export_overflows:
    cause: このモデルの活性値は float16 でオーバーフローするため、その精度でエクスポートすると誤った回答になります。
    remedy: export_dtype を同じサイズの bfloat16 か、float32 にしてください。
  not_finite:
    cause: ステップ {step} で学習が発散しました。損失または重みが有限の値ではなくなっています（NaN）。
    remedy: learning_rate を {rate} より十分に下げてやり直してください。それ以前のチェックポイントは残っています。
  unexpected:
    cause: '予期しないエラーが発生しました: {error}'
    remedy: 発生箇所はログのトレースバックにあります。不具合として報告してください。
  checkpoint_damaged:
    cause: ステップ {step} のチェックポイントが破損しているか書き込み途中だったため、それより前から続行しました。
    remedy: その間のステップは学習し直します。残っていたファイルは {path} にあります。
  advice_diverging:
    cause: 学習が発散しています。{metric}がステップ {step} の {before} から {now} になりました。
    remedy: 再試行すると、学習率を {old_rate} から {rate} に変え、同じ行で新しいランを開始します。このランはここで終了し、削除はされません。
  advice_not_finite:
    cause: ステップ {step} で学習が発散しました。損失または重みが有限の値ではありません（NaN）。
    remedy: 再試行すると、学習率を {old_rate} から {rate} に変え、同じ行で新しいランを開始します。このランは残ります。
  advice_overfitting:
    cause: 過学習しています。{metric}がステップ {step} の {before} から {now} になりました。
    remedy: ここで停止し、ステップ {kept} のチェックポイントをこのランのモデルにしてください。あとで再開もできます。
  advice_overfitted:
    cause: 過学習しました。{metric}がステップ {step} の {before} から {now} になりました。
    remedy: ステップ {kept} のチェックポイントをこのランのモデルにしてください。最後のステップのチェックポイントは残ります。
  advice_overfitted_in_use:
    cause: 過学習しました。{metric}がステップ {step} の {before} から {now} になりました。
    remedy: このランのモデルはステップ {kept} のチェックポイントなので、対応は不要です。
  advice_overfitted_choose:
    cause: 過学習しました。{metric}がステップ {step} の {before} から {now} になりました。
    remedy: 最終結果は置き換えられません。評価、予測、エクスポートの際にチェックポイント {kept} を選んでください。
  advice_overfitted_not_kept:
    cause: 過学習しています。{metric}がステップ {step} の {before} から {now} になりました。
    remedy: その時点のチェックポイントは残っていません。エポック数を減らすか、keep_best_checkpoint を auto のままにしてください。
  advice_unconverged:
    cause: まだ収束していません。{metric}はステップ {step} の {before} から {now} になり、改善が続いています。
    remedy: 同じ行で {length}の新しいランを実行すると、さらに良くなる見込みです。このランは残ります。
  no_such_advice:
    cause: "{run} には現在、該当するアドバイスがありません。"
    remedy: アドバイスは学習曲線に応じて変わるため、ランをもう一度確認してください。
  result_needed:
    cause: "{other} の開始点になっているため、{run} の最終結果は置き換えられません。"
    remedy: 評価、予測、エクスポートの際にチェックポイント {step} を選んでください。
  data_changed_since:
    cause: "{run} のデータが学習後に変更されたため、新しいランでは別の行がホールドアウトされてしまいます。"
    remedy: データを元に戻してください。現在のデータで学習するには、ランを複製してください。
  got_worse:
    cause: 検証損失が {first} から {last} に上昇しました。モデルが悪化している可能性が高いです。
    remedy: 学習率を下げる、エポック数を減らす、サンプルを増やすなどを試してください。
  overfitted:
    cause: 検証損失はステップ {step} で最小（{best}）となり、最終的には {last} でした。過学習の兆候です。
    remedy: そのステップ付近のチェックポイントをエクスポートするか、エポック数を減らしてください。
  diverged:
    cause: 損失が {first} から {last} に上昇しました。モデルが悪化している可能性が高いです。
    remedy: 学習率を下げてみてください。
  needs_run:
    cause: ランが選択されていないか、削除されています。
    remedy: 一覧から選んでください。
  no_weights_yet:
    cause: '{run} には最終結果もチェックポイントもありません。'
    remedy: 学習が進むのを待つか、再開してください。
  no_such_checkpoint:
    cause: ステップ {step} の完全なチェックポイントはありません。
    remedy: 'チェックポイントがあるステップ: {steps}'
  checkpoint_gone:
    cause: ステップ {step} のチェックポイントは破損しているか、削除されています。
    remedy: 別のチェックポイントを選んでください。
  run_unfinished_best:
    cause: ランが完了していません。最新のステップ {newest} より検証結果が良い、ステップ {step} のチェックポイントを使います。
    remedy: ほかの重みを使うには、チェックポイントを選んでください。最終結果を使うには、先にランを完了させてください。
  run_unfinished:
    cause: ランが完了していないため、ステップ {step} のチェックポイントを使います。
    remedy: 最終結果を使うには、先にランを完了させてください。
  export_unloadable:
    cause: エクスポートしたファイルを再ロードできません。{reason}
    remedy: ファイルは保存していません。ディスクを確認して再試行してください。
  export_differs:
    cause: エクスポートしたモデルと学習済みモデルのロジットの差が {difference} あり、許容値 {allowed} を超えています。
    remedy: ファイルは保存していません。ランのフォルダーにあるアダプターは、引き続き PEFT で使えます。
  export_scores_differ:
    cause: エクスポートの確率が学習済みモデルと {difference} 異なります。許容値は {allowed} です。
    remedy: 何も保存していません。float32 か別の形式でエクスポートしてください。
  no_stock_classifier:
    cause: transformers には、このモデルを格納できる {kind} アーキテクチャのシーケンス分類器がありません。
    remedy: format=onnx でエクスポートしてください。
  onnx_untraceable:
    cause: "この {kind} モデルは ONNX に変換できません: {reason}"
    remedy: 別の形式でエクスポートしてください。
  classifier_not_for_vllm:
    cause: 分類器のアダプターには vLLM 用の形式がありません。
    remedy: これをオフにするか、マージ済みとしてエクスポートしてください。
  export_is_base:
    cause: エクスポートしたモデルが、学習済みモデルではなくベースモデルと同じ挙動です。マージ時の丸めでアダプターの効果が失われたと考えられます。
    remedy: ファイルは保存していません。ランのフォルダーにあるアダプターは、引き続き PEFT で使えます。
  adapter_idle:
    cause: アダプターによるロジットの変化が丸め誤差の範囲内のため、エクスポートしたモデルはベースとほとんど変わりません。
    remedy: 学習を長くするか、学習率を上げてください。
  export_gone:
    cause: このエクスポートのファイルは、{path} にもうありません。
    remedy: エクスポートし直してください。
  export_changed:
    cause: "{path} のファイルは、このエクスポートの後に変更または置換されています。"
    remedy: 新しいフォルダーにエクスポートし直してください。
  export_out_of_reach:
    cause: "{path} は、このダッシュボードが読み取れるフォルダーの外を指しています。"
    remedy: その場所から直接ファイルを取得するか、--allow でそのフォルダーを指定してダッシュボードを起動してください。
  export_promised:
    cause: "{path} には別のジョブが書き込む予定です。"
    remedy: 別のフォルダーを選ぶか、そのジョブの終了を待ってください。
  export_in_own_folder:
    cause: "{path} は Tuneboard が別の用途に使っています。"
    remedy: "{exports} の中かワークスペースの外に、新しいフォルダーを指定してください。"
  template_differs_with_tools:
    cause: ツールや思考過程を含む会話では、エクスポートしたチャットテンプレートのプロンプトが「チャット」と異なります。
    remedy: ほかの会話には影響しません。該当する会話には tuneboard serve を使ってください。
  llama_differs_with_tools:
    cause: ツールや思考過程を含む会話では、llama.cpp のプロンプトが「チャット」と異なります。
    remedy: ほかの会話には影響しません。該当する会話には tuneboard serve か「マージ済み」形式を使ってください。
  ollama_reorders_tools:
    cause: Ollama は、テンプレートに渡す前にツールのパラメータと呼び出しの引数を名前順に並べ替え、default などのスキーマのキーを削除します。
    remedy: パラメータが複数あるツールは、Ollama で動作を確認するか、指定どおりに扱う llama-server を使ってください。
  ollama_has_no_tools:
    cause: Modelfile ではこのチャットテンプレートと同じ形でツールを記述できないため、Ollama はツール付きのリクエストを拒否します。
    remedy: テンプレートをそのまま実行する llama-server を使うか、tools_prompt=hermes で学習してください。
  export_prompt_differs:
    cause: エクスポートしたトークナイザーでは、質問のトークン化の結果が学習時と異なります。
    remedy: ファイルは保存していません。モデル名を添えて報告してください。
  no_adapter:
    cause: このランはモデル自体の重みを学習したため、アダプターがありません。
    remedy: 「マージ済み」または「GGUF」でエクスポートしてください。
  vllm_takes_no_rows:
    cause: このアダプターはベースの既存トークンの埋め込みを変更しており、vLLM の形式では表現できません。
    remedy: 「マージ済み」でエクスポートしてください。vLLM でそのままロードできます。
  no_quantizer:
    cause: タイプ {type} には llama.cpp の llama-quantize が必要ですが、PATH にありません。
    remedy: llama.cpp をインストールするか、f16 か q8_0 を選んでください。
  gguf_needs_converter:
    cause: Tuneboard 内蔵の GGUF 書き出し機能は {what} に対応していません。
    remedy: Tuneboard の起動前に {variable} に llama.cpp の convert_hf_to_gguf.py のパスを設定するか、「マージ済み」でエクスポートしてください。
  gguf_unverifiable:
    cause: このモデルの GGUF は llama.cpp でしか検証できませんが、llama-server が PATH にありません。
    remedy: conda install -c conda-forge llama.cpp または brew install llama.cpp を実行して、エクスポートし直してください。
  gguf_not_loaded:
    cause: llama-server が GGUF を読み込めませんでした。その出力はジョブの running_log.txt にあります。何も保存されていません。
    remedy: llama.cpp を b9222 以降に更新するか、メモリを空けるか、マージ形式でエクスポートしてください。
  gguf_context_too_short:
    cause: llama.cpp はこのモデルを最大 {length} トークンで実行しますが、この実行のサンプルはそれより長くなっています。
    remedy: マージ形式でエクスポートしてください。
  gguf_trained_on_images:
    cause: この実行は画像で学習していますが、GGUF のエクスポートには言語モデルしか含まれません。
    remedy: ビジョンエンコーダーが残るマージ形式かアダプターでエクスポートしてください。
  gguf_text_only:
    cause: この GGUF には言語モデルだけが含まれます。この実行や以前の実行が画像や音声で学習していても、それらは受け付けません。
    remedy: それらを残すには、マージ形式かアダプターでエクスポートしてください。
  ollama_other_rope:
    cause: Ollama は Qwen3 の YaRN を学習時とは異なる方法で計算するため、回答の質が下がることがあります。
    remedy: 学習時と同じ計算をする llama-server を使ってください。
  ollama_own_prompt:
    cause: このアーキテクチャでは、Ollama は Modelfile のテンプレートを無視して独自のプロンプトを作るため、学習時のものと異なります。
    remedy: テンプレートをそのまま実行する llama-server を使ってください。Ollama では、推論を学習したモデルでなければ think をオフにし、ご自身の質問で試してください。
  program_failed:
    cause: '{program} が失敗しました。'
    remedy: 出力はジョブの running_log.txt にあります。ファイルは保存していません。
  llama_tokens_differ:
    cause: テスト用の会話のトークン化の結果が llama.cpp と transformers で異なるため、回答の質が下がる可能性があります。
    remedy: 実際の質問でこのファイルを試すか、代わりに「マージ済み」形式を使ってください。
  llama_answer_differs:
    cause: transformers の回答は {ours!r} ですが、llama.cpp の回答は {theirs!r} です。
    remedy: 僅差の候補は丸めで入れ替わることがあり、小さいタイプほど起きやすくなります。回答が大きく劣る場合は f16 でエクスポートしてください。
  modelfile_differs:
    cause: チャットテンプレートに、各メッセージを固定の文字列で囲む以外の処理があり、Modelfile では再現できません。
    remedy: Ollama のプロンプトは単発の質問では正しくなりますが、システムプロンプトがある場合や 2 ターン目以降は異なることがあります。llama-server はテンプレートをそのまま使います。
  bad_repository:
    cause: '{repository} はリポジトリ名として正しくありません。'
    remedy: 英数字、ドット、ハイフン、アンダースコアを使い、owner/name の形で書いてください。
  no_token:
    cause: プッシュに必要な Hugging Face のトークンがありません。
    remedy: hf auth login を実行するか、Tuneboard の起動前に HF_TOKEN を設定してください。トークンには書き込み権限が必要です。
  repository_public:
    cause: '{repository} は公開リポジトリとして存在するため、プッシュした内容は非公開になりません。'
    remedy: 別の名前を選ぶか、hub_private_repo をオフにしてください。
  push_refused:
    cause: 'リポジトリを作成できませんでした: {reason}'
    remedy: ネットワーク、オーナー名、トークンの書き込み権限を確認してください。
  push_failed:
    cause: '{path} へのエクスポートは完了しましたが、プッシュに失敗しました: {reason}'
    remedy: そのフォルダーを hf upload でプッシュするか、エクスポートし直してください。
  needs_validation:
    cause: このランには検証データがないため、{key} は効果がありません。
    remedy: val_size または eval_dataset を設定してください。
  best_lost:
    cause: ベストのチェックポイント（ステップ {step}）は破損しているか、削除されています。
    remedy: 代わりに最後のステップを最終結果とします。
  against_itself:
    cause: "{name} をそれ自身とは比較できません。"
    remedy: 別のラン、このランのチェックポイント、またはモデルを指定してください。
  against_other_kind:
    cause: "{name} と {other} は出力の種類が異なるため、同じ指標では採点できません。"
    remedy: 報酬モデルは報酬モデルと、それ以外のランは回答を返すランやモデルと比較してください。エクスポートした分類器の場合は、そのランを指定してください。
  against_other_template:
    cause: "{name} と {other} は異なる行テンプレートで学習しているため、どちらも学習していない行を特定できません。"
    remedy: 同じ新しいファイルでそれぞれを評価し、「ラン一覧」タブで 2 つのランを比較してください。
  against_other_layout:
    cause: "{other} は、別の列を連結したプロンプトで学習しています。ここでは {name} と同じ形で質問するため、学習済みの行を見逃す可能性があります。"
    remedy: 公平な値を得るには、同じ新しいファイルでもそれぞれを評価してください。
  against_reads_nothing:
    cause: "{other} は、これらの行を 1 つも読み込めません。"
    remedy: コンテキストに収まる行で比較してください。画像を扱えないモデルなら、画像のない行を使ってください。
  nothing_held_out:
    cause: '{name} には、評価に使えるホールドアウトした行がありません。'
    remedy: 学習に使っていないサンプルのファイルを eval_dataset に指定してください。
  held_out_changed:
    cause: このランはホールドアウトした行を保存していません。データが変更されたか、読み込み方が変わったため、それらの行を特定できません。
    remedy: データを元に戻すか、別のサンプルのファイルを eval_dataset に指定してください。
  nothing_to_evaluate:
    cause: 使用できる行がありません。
    remedy: 理由は警告を確認してください。
  loss_cut:
    cause: 損失を先頭の {cutoff} トークンだけで計算した行が {count} 行あります。
    remedy: ほかのスコアは、正解の全体と比較しています。
  seen_in_training:
    cause: '{rows} 件中 {count} 件のプロンプトが学習データにも含まれています。'
    remedy: 学習済みモデルのスコアが実力より高く出ます。学習に使っていない行で評価してください。
  loss_not_finite:
    cause: モデルの損失が有限の値ではありません（NaN または inf）。
    remedy: 重みが破損しているか、float16 でオーバーフローしています。別のチェックポイントを試してください。
  measure_worse:
    cause: '{measure} が {base} から {tuned} に悪化しました。'
    remedy: 判定を鵜呑みにせず、回答を確認してください。
  forgetting:
    cause: 一般テキストの損失が {base} から {tuned} に上昇しました。タスク以外の能力が一部失われています（破滅的忘却）。
    remedy: その能力が必要なら、一般的なサンプルをデータに混ぜるか、学習率やエポック数を下げてください。
  text_unusable:
    cause: "インデックス {index} のテキストを分類できません: {reason}。"
    remedy: 取り除くか、代わりのテキストを送ってください。
  bad_conversation:
    cause: 'この会話には回答できません: {reason}。'
    remedy: 各メッセージにロールとテキストを付け、ユーザーのメッセージを 1 件以上含めてください。
  conversation_too_long:
    cause: 会話が {tokens} トークンありますが、モデルのコンテキスト長は {limit} トークンです。
    remedy: 新しい会話を始めるか、短くしてください。
  chat_idle:
    cause: '{minutes} 分間メッセージがなかったため、モデルをアンロードしてメモリを解放しました。'
    remedy: 次のメッセージを送ると再ロードされます。
  chat_busy:
    cause: "{name} は別のタブで回答中です。"
    remedy: 終わってから再試行してください。メッセージは自動で順番待ちになります。
  chat_unloaded:
    cause: モデルがロードされていません。
    remedy: メッセージをもう一度送信してください。
  serve_needs_key:
    cause: '{host} で公開すると、このマシンに接続できる人は誰でもモデルを使えてしまいます。'
    remedy: TUNEBOARD_API_KEY を設定するか、127.0.0.1 で起動してください。
  system_has_control_token:
    cause: ランのシステムプロンプトに、制御トークンと同じ文字列があります。学習では通常のテキストとして扱いましたが、ほかのプログラムはそのトークンとして読み込みます。
    remedy: 同じく通常のテキストとして扱う tuneboard serve を使うか、その文字列を除いて学習し直してください。
  trained_without_chat:
    cause: このランは、チャットテンプレートとは異なる独自形式の行で学習されています。
    remedy: チャットではうまく回答できない可能性があります。同じ形式のプレーンテキストを与えるか、形式に合う chat_template を設定してください。
  pissa_conflict:
    cause: PiSSA はベースの重みを変更するため、{key} とは併用できません。
    remedy: どちらかをオフにしてください。
  low_rank_optimizer:
    cause: '{optim} はモデル自体の重みの学習でメモリを節約しますが、アダプターではその重みを学習しません。'
    remedy: finetuning_type を full か freeze にするか、別のオプティマイザーを選んでください。
  no_linear_layers:
    cause: '{optim} は線形層が対象ですが、学習する層に該当するものがありません。'
    remedy: 別のオプティマイザーを選んでください。
  prompt_adds_no_tokens:
    cause: ソフトプロンプトでは、追加トークンの埋め込みを学習できません。
    remedy: add_special_tokens を削除するか、LoRA を使ってください。
  nothing_unfrozen:
    cause: 学習する層も additional_target もないため、何も学習されません。
    remedy: freeze_trainable_layers を 1 以上にしてください。
  too_many_layers:
    cause: '{count} 層を学習する指定ですが、モデルは {layers} 層です。'
    remedy: freeze_trainable_layers を下げるか、フルファインチューニングにしてください。
  tuner_refuses:
    cause: 'この手法はこのモデルでは使えません: {reason}'
    remedy: 手法またはその設定を変更してください。
  end_token_stays:
    cause: モデルが EOS トークン {token} を学習しておらず、ソフトプロンプトでは学習できないため、回答が止まらない可能性があります。
    remedy: LoRA を使うか、チャットモデルから始めてください。
  prompt_cannot_merge:
    cause: ソフトプロンプトはモデルの重みにマージできません。
    remedy: 「アダプター」でエクスポートしてください。
  vllm_takes_lora:
    cause: vLLM の形式で扱えるのは通常の LoRA 行列だけですが、このアダプターにはそれ以外も含まれます。
    remedy: 「マージ済み」か、PEFT 用の「アダプター」でエクスポートしてください。
  model_quantized:
    cause: '{model} は {method} で量子化されており、ここではアダプターを学習できません。'
    remedy: 元のモデルを選び、メモリを節約するには quantization_bit を設定してください。
  model_is_adapter:
    cause: '{path} のアダプターには、ベースモデルの記載がありません。'
    remedy: ベースをモデルに指定し、このフォルダーを adapter_name_or_path に指定してください。
  ppo_gone:
    cause: Tuneboard が学習に使う TRL では、PPO が廃止されました。
    remedy: ステージ grpo か rloo を使ってください。どちらも reward_model を指定でき、価値モデルは不要です。
  kto_needs_batch:
    cause: KTO は同じステップのほかの回答から KL 項を推定しますが、1 ステップに回答が 1 件しかありません。
    remedy: バッチサイズを 2 以上にしてください。推奨は 8 です。
  prompt_not_online:
    cause: '{stage} では質問との間にパディングが入るため、ソフトプロンプトは使えません。'
    remedy: LoRA を使ってください。
  reward_needs_consent:
    cause: 報酬ファイル {path} は Python コードで、あなたの権限で実行されます。
    remedy: 信頼できる場合は trust_remote_code をオンにしてください。
  file_missing:
    cause: ファイル {path} がありません。
    remedy: パスを確認してください。
  unknown_reward:
    cause: reward_weights の {name} は、このランの報酬にありません。
    remedy: '次から選んでください: {known}。'
  no_reward_function:
    cause: 報酬ファイルに、名前に reward を含み completions を受け取る関数がありません。
    remedy: '次のように定義してください: def reward(completions, references): return [...]'
  bad_rewards:
    cause: '{name} が、回答ごとに 1 つ、計 {count} 個の有限の数値を返しませんでした。'
    remedy: completions の各要素に対応する数値または None のリストを返してください。
  reward_fails:
    cause: '{name} が {line} 行目で失敗しました: {reason}'
    remedy: 報酬ファイルを修正してください。チェックポイントがまだなければ「再開」で修正版が使われます。ある場合はランを「複製」してください。
  not_a_reward_model:
    cause: '{name} はステージ rm のランではありません。'
    remedy: 選好ペアで報酬モデルを学習し、その名前かフォルダーを指定してください。
  no_signal:
    cause: "{share} のプロンプトで全回答の報酬が同じになりました。アドバンテージが 0 のため、それらからは何も学習されません。"
    remedy: モデルがときどき獲得できる報酬にするか、プロンプトあたりの回答数を増やすか、先に教師ありファインチューニングを行ってください。
  one_label:
    cause: 学習用の行のラベルがすべて {label} のため、分類するものがありません。
    remedy: ほかのラベルの行を追加するか、ラベルのある列を回答列に選んでください。
  not_labels:
    cause: "回答がラベルではありません。{rows} 行に {distinct} 種類の回答があり、大半は 1 回しか現れません（例: {examples}）。"
    remedy: ラベルのある列を回答列に選び、各ラベルに複数の行を用意してください。1 つのセルに複数のラベルがある場合は label_separator を設定します。このような回答の生成を学習するには、ステージ sft を使ってください。
  labels_not_trained:
    cause: "検証用の行に、学習用の行にないラベルがあります: {labels}（計 {count} 件: {where}）。これらは不正解として数えます。"
    remedy: これらのラベルの行を学習データに追加するか、表記を直してください。
  labels_rare:
    cause: "学習用の行が {least} 行未満のラベルがあります: {labels}（計 {count} 種類）。"
    remedy: 行を追加するか、表記の誤りであれば直してください。
  labels_merged:
    cause: "大文字・小文字や空白だけが異なるラベルは、同じラベルとして扱います: {labels}。"
    remedy: 区別したい場合は、名前を変えてください。そうでなければ、「データ」タブの「チェック」で表記を統一できます。
  blank_labels:
    cause: "回答が空の行は、どのラベルにも該当しない例として学習します（計 {count} 行: {where}）。"
    remedy: まだラベルを付けていないだけなら、「データ」タブの「チェック」または tuneboard check --cure blank_labels で除外できます。
  texts_cut:
    cause: "{cutoff} トークンを超えるテキストは切り詰められ、先頭だけが読まれます（計 {count} 件: {where}）。"
    remedy: "{needed} トークンすべてを読むには、cutoff_len を増やすか、ModernBERT などコンテキストの長いモデルを選んでください。"
  classifier_takes_no_prompt:
    cause: 分類器はソフトプロンプトでは学習できません。
    remedy: 手法 lora、full、freeze のいずれかを使ってください。
  classifier_not_finite:
    cause: 分類器のスコアが数値になっていません。重みが発散したか、float16 でオーバーフローしています。
    remedy: 以前のチェックポイントを使うか、学習率を下げる、または dtype を float32 にして学習し直してください。
  classifier_cannot_stream:
    cause: 分類器は開始前にすべてのラベルを把握する必要があるため、ストリーミングでは学習できません。
    remedy: streaming をオフにしてください。大きなデータセットの一部で学習するには、max_samples を設定します。
  one_verdict:
    cause: 回答のラベルがすべて同じです。KTO には良い回答と悪い回答の両方が必要です。
    remedy: もう一方のラベルの回答を追加してください。良い回答だけなら、ステージ sft を使ってください。
  data_not_for_stage:
    cause: '{file} の内容は「{held}」ですが、ステージ {stage} には「{needed}」が必要です。'
    remedy: 別のステージかファイルを選ぶか、columns で各列の役割を指定してください。
  characters_lost:
    cause: "{count} 件のサンプルで、プロンプト中の絵文字や回答中の改行など、一部の文字がこのモデルのトークナイザーにより失われます（{where}）。"
    remedy: モデルはそれらの文字を読み書きできません。必要なら別のモデルを選んでください。
  processor_differs:
    cause: このモデルのプロセッサーは画像トークンをプレースホルダーの位置に置かないため、ラベルを付けられません。
    remedy: 別のビジョンモデルを選んでください。
  no_tiles:
    cause: '{model} のプロセッサーには do_image_splitting がありません。'
    remedy: auto のままにし、トークンを減らすには image_max_pixels を下げてください。
  hqq_on_one_device:
    cause: HQQ で量子化したモデルは、複数のデバイスに分割できません。
    remedy: device_map を外すか、quantization_method を bnb にしてください。
  only_eight_bits:
    cause: '{method} で学習できるのは 8 ビットだけです。'
    remedy: quantization_bit を 8 にするか、quantization_method を bnb にしてください。
  needs_cuda:
    cause: '{key} {value} には NVIDIA GPU が必要ですが、このランにはありません。'
    remedy: そのオプションを外すか、別のマシンを使ってください。
  no_rope:
    cause: '{kind} モデルには、拡張できる回転位置埋め込み（RoPE）がありません。'
    remedy: rope_scaling を外してください。
  rope_scaled:
    cause: このモデルは、すでに {kind} の RoPE スケーリングで {limit} トークンまで拡張されています。
    remedy: rope_scaling を外し、cutoff_len をその範囲内にしてください。
  bad_memory_limit:
    cause: デバイス {device} の max_memory に {size} は指定できません。
    remedy: '{{0: 20GiB}} のように、GPU の番号または cpu と、単位付きのサイズを書いてください。'
  does_not_fit:
    cause: モデルの重みがデバイスに収まりません。オフロードした部分は学習できません。
    remedy: max_memory を上げるか、ベースを量子化するか、より小さいモデルを選んでください。
  modelscope_refuses:
    cause: 'ModelScope から {model} を取得できませんでした: {reason}'
    remedy: ModelScope で ID とリビジョンを確認してください。非公開のモデルには MODELSCOPE_API_TOKEN が必要です。
  vision_takes_no_prompt:
    cause: '{model} では、画像の前にソフトプロンプトを置けません。'
    remedy: LoRA を使ってください。
  quantized_needs_adapter:
    cause: '{model} は {method} で量子化されているため、モデル自体の重みは学習できません。'
    remedy: LoRA を使うか、元のモデルを選んでください。
  already_quantized:
    cause: '{model} は {method} で量子化されていますが、{key} には量子化されていない重みが必要です。'
    remedy: '{key} を外すか、元のモデルを選んでください。'
  quantized_cannot_merge:
    cause: ベースが {method} で量子化済みのため、マージすると丸めでアダプターの効果が失われます。
    remedy: 「アダプター」でエクスポートしてください。
  scorer_cannot_talk:
    cause: '{run} は回答を採点する報酬モデルで、回答は生成しません。'
    remedy: 評価するか、grpo または rloo のランの reward_model に指定してください。
  input_gone:
    cause: ラン {run} に必要な {path}（{key}）がありません。
    remedy: "ランのページか次のコマンドで、現在の場所を指定してください: tuneboard relocate {quoted} NEW_PATH"
  relocation_missing:
    cause: "{path} には何もありません。"
    remedy: ファイルまたはフォルダーの現在のパスを指定してください。
  nothing_to_relocate:
    cause: このワークスペースの停止中のランやスイープに、{path} やその配下を参照するものはありません。
    remedy: ランのメッセージにあるとおりのパスを指定してください。別の場所のランは、先に tuneboard open で一覧に追加してください。
  adapted_to_machine:
    cause: "このマシンにはランの開始時のデバイスがないため、次の設定で続行します: {changes}。"
    remedy: 各ステップのサンプルは以前と同じです。損失の末尾の桁は異なることがあります。
  state_is_sharded:
    cause: "{run} のチェックポイントは {kind} が GPU {count} 基用に保存したものですが、このマシンにはその GPU がありません。"
    remedy: 条件に合うマシンで再開してください。このマシンでは、チェックポイントの評価やエクスポート、そこからの新しいランの開始ができます。
  state_not_packed:
    cause: "{run} のパックには重みはありますが、オプティマイザーの状態がないため、再開できません。"
    remedy: チェックポイントを評価またはエクスポートするか、そこから新しいランを開始してください。再開するには、ランのフォルダー全体をコピーしてください。
  code_withheld:
    cause: "ラン {run} のパックはコードの実行を求めていますが、コードなしで開かれました: {keys}。"
    remedy: 再開やコードの利用には、作成者を信頼できる場合に限り、--trust-remote-code を付けてパックを開き直してください。
  foreign_not_packed:
    cause: ラン {run} は、LLaMA-Factory のフォルダー {path} を参照しているだけです。
    remedy: そのフォルダーをコピーし、移行先のマシンで開いてください。
  not_in_pack:
    cause: "{path} はパックに含まれていません。存在しない、ページからアクセスできない、公開されている、pickle である、指定により除外した、のいずれかが理由です。"
    remedy: 自分で移行先のマシンにコピーし、そこで tuneboard relocate により場所を指定してください。
  pack_exists:
    cause: "{path} はすでに存在します。"
    remedy: 新しいファイル名を指定してください。
  pack_no_space:
    cause: パックには {size} 必要ですが、{path} のディスクの空きは {free} です。
    remedy: 空き容量を確保するか、別のディスクを使ってください。
  not_a_pack:
    cause: "{file} はパックではありません。"
    remedy: パックは tuneboard pack かランのページで作成します。データの zip はデータセットなので、「学習」タブで使ってください。
  pack_unzipped:
    cause: "{path} は展開済みのパックです。"
    remedy: zip ファイル自体を開くか、このフォルダーを zip に圧縮し直してください。
  pack_damaged:
    cause: パック {file} は破損しているか、不完全です（{reason}）。
    remedy: コピーまたはダウンロードし直してください。何も追加していません。
  pack_lacks_file:
    cause: パック {file} に {entry} がないか、サイズが記載と異なります。
    remedy: ランをパックし直してください。何も追加していません。
  pack_newer:
    cause: パック {file} は、Tuneboard {version} の新しい形式です。
    remedy: このマシンの Tuneboard をアップグレードしてください。何も追加していません。
  pack_config:
    cause: "Tuneboard {version} で作成されたパック {file} には、ここでは使えない設定があります: {reason}"
    remedy: そのバージョン以降で開いてください。何も追加していません。
  pack_unsafe:
    cause: "パック {file} に、リンク、pickle、外部を指すパスなど、許可されていないものが含まれています: {entry}"
    remedy: tuneboard pack で作成したパックを入手してください。何も追加していません。
  pack_too_large:
    cause: パック {file} は展開すると {count} 個のファイル（{size}）になり、数が多すぎるか、パック自体のサイズを大幅に超えます。
    remedy: tuneboard pack で作成したパックを入手してください。何も追加していません。
  pack_renamed:
    cause: このワークスペースでは名前 {name} がすでに使われているため、開いたランを {new} としました。
    remedy: 名前を変更するか、不要なほうを削除してください。
  parent_ended:
    cause: "このランの開始点となる {run} が、最終結果のないまま終了しました（状態: {state}）。"
    remedy: "{run} を再開してから、このランを再開してください。再び完了を待ちます。"
  parent_deleted:
    cause: このランの開始点となる {run} が、完了前に削除または置換されました。
    remedy: このランを複製し、別のモデルを選んでください。
  delete_needs_yes:
    cause: "{name} を削除してよいか確認するためのターミナルがありません。"
    remedy: --yes を付けてください。
  run_not_finished:
    cause: ラン {run} は完了していないため、最終結果がありません。
    remedy: 再開するか、{path}/checkpoint-10 のようにチェックポイントを指定してください。
  cannot_go_on_from:
    cause: '{run} は報酬モデルまたはソフトプロンプトのため、ランの開始点にできません。'
    remedy: 別のステージの LoRA、full、freeze のランから始めてください。
  not_an_adapter:
    cause: '{name} は LoRA のランでも、adapter_config.json のあるフォルダーでもありません。'
    remedy: モデル全体や full のランは、「モデル」に指定してください。
  other_base:
    cause: ラン {run} は別のモデル {base} で学習されています。
    remedy: そのランを「モデル」に指定し、adapter_name_or_path を外してください。
  adapter_unfit:
    cause: 'アダプターが {model} に適合しません: {reason}'
    remedy: アダプターの学習に使ったモデルを指定してください。
  run_is_anothers:
    cause: "ラン {run} はワークスペース {workspace} のもので、まだその一覧にあります。"
    remedy: そのワークスペースで削除してください。
  run_needed:
    cause: ラン {other} が {run} のファイルを必要としています。
    remedy: 先に {other} を削除してください。
  adapter_needs_rope:
    cause: このアダプターは {kind} の RoPE スケーリング（{cutoff} トークン）で学習されていますが、その設定はファイルに記録できません。
    remedy: 同じスケーリングでベースをロードするか、「マージ済み」でエクスポートしてください。
  not_a_vision_model:
    cause: モデルが画像に対応していないため、{key} は効果がありません。
    remedy: この指定を外してください。
  teacher_missing:
    cause: 蒸留には教師モデルが必要です。
    remedy: teacher_model に、同じファミリーのより大きなモデルか、ランを指定してください。
  teacher_is_student:
    cause: "{teacher} が教師と学習対象の両方に指定されているため、学習するものがありません。"
    remedy: teacher_model に、同じファミリーのより大きなモデルか、ランを指定してください。
  teacher_is_remote:
    cause: 学習では teacher_url を使えません。蒸留には教師の全トークンの確率が必要ですが、エンドポイントからは得られません。
    remedy: tuneboard synthesize のレシピ answer か、「データ」タブの「生成」で、その教師にプロンプトへ回答させてください。その回答を sft で学習できます。
  teacher_vocabulary:
    cause: "{teacher} とモデルのトークナイザーが異なるため、確率を比較できません。異なるトークンは {token} など {count} 個です。"
    remedy: モデルと同じファミリーの教師を選んでください。または、tuneboard synthesize のレシピ answer でこの教師にプロンプトへ回答させ、その回答を sft で学習してください。
  teacher_unfit:
    cause: "{teacher} はエンコーダー・デコーダーモデルかソフトプロンプトのため、蒸留の教師にできません。"
    remedy: tuneboard synthesize のレシピ answer でプロンプトに回答させ、その回答を sft で学習してください。
  teacher_changed:
    cause: "{teacher} は、このランの学習に使った教師から変わっています。"
    remedy: その教師を元に戻すか、このランを「複製」してください。
  answer_fills_teacher:
    cause: 回答が max_completion_length の長さになると、教師 {teacher} の {limit} トークンにプロンプトが入りません。
    remedy: max_completion_length を減らしてください。
  reward_model_changed:
    cause: '{run} は、このランの学習に使った報酬モデルとは別のものになっています。'
    remedy: そのランを元に戻すか、このランを「複製」してください。
  quantized_cannot_go_on:
    cause: '{run} のベースは {method} で量子化済みのため、アダプターをマージして開始点にすることはできません。'
    remedy: どちらのランも、元のモデルに quantization_bit を設定して学習してください。
  tokenizer_unrelated:
    cause: このトークナイザーは、{model} の既存トークンに異なる ID を割り当てます。
    remedy: モデル付属のものにトークンを追加しただけのトークナイザーを指定するか、指定を外してください。
  answer_fills_context:
    cause: 回答が max_completion_length の長さになると、このモデルの {limit} トークンにプロンプトが入りません。
    remedy: max_completion_length を下げてください。
  quantized_needs_lora:
    cause: 量子化した重み自体は学習できません。
    remedy: LoRA を使うか、quantization_bit を外してください。
  dora_not_in_8_bits:
    cause: DoRA は bitsandbytes の 8 ビットの重みでは使えません。
    remedy: 4 ビットにするか、DoRA をオフにしてください。
  target_is_quantized:
    cause: '{target} は量子化されているため、全体を学習することはできません。'
    remedy: 埋め込み、正規化層、出力層だけを指定するか、quantization_bit を外してください。
  projector_takes_no_lora:
    cause: このモデルのプロジェクターには、アダプターを付けられる線形層がありません。
    remedy: ここではフリーズし、additional_target に指定して全体を学習してください。
  no_experts:
    cause: このモデルにはエキスパートがないため、lora_experts は効果がありません。
    remedy: この設定を外してください。
  experts_take_plain_lora:
    cause: この MoE モデルのエキスパートには、{key} なしの通常の LoRA しか使えません。
    remedy: '{key} を外すか、lora_experts をオフにしてください。'
  rewards_need_answers:
    cause: '{file} には、報酬の計算で比較する正解がありません。'
    remedy: 回答列を追加するか、パターンや報酬モデルなど正解が不要な報酬を選んでください。
  extra_has_path:
    cause: '{key} の値はパスの可能性があり、このページでは確認できません。'
    remedy: この指定を外すか、ターミナルからランを開始してください。
  endpoint_url_bad:
    cause: エンドポイントの URL が、通常の http または https のアドレスではありません。
    remedy: https://api.openai.com/v1 や http://localhost:8000/v1 のようなベース URL を指定してください。
  endpoint_url_secret:
    cause: エンドポイントの URL にログイン情報かクエリが含まれており、ジョブとともに保存されてしまいます。
    remedy: URL だけを指定してください。エンドポイントにキーが必要な場合は、次のエラーに設定先の環境変数が示されます。
  endpoint_not_named:
    cause: ダッシュボードの起動時に、エンドポイント {url} が指定されていません。
    remedy: "`tuneboard ui --endpoint {url}` で起動し直すか、ターミナルを使ってください。"
  endpoint_key_malformed:
    cause: "{variable} に、空白かキーには使われない文字が含まれています。"
    remedy: 「Bearer」を付けず、キーだけを設定してください。
  endpoint_key_missing:
    cause: "{url} にはキーが必要ですが、設定されていません（{reason}）。"
    remedy: コマンドまたはダッシュボードの環境変数 {variable} を設定して、もう一度試してください。
  endpoint_key_withheld:
    cause: "{url} にはキーが必要です（{reason}）。OPENAI_API_KEY は別のサービスのキーかもしれないため、送信していません。"
    remedy: そのアドレスを信頼できる場合は、コマンドまたはダッシュボードの環境変数 {variable} にそのキーを設定してください。
  endpoint_key_wrong:
    cause: "{url} が {variable} のキーを受け付けません（{reason}）。"
    remedy: コマンドまたはダッシュボードの環境変数を修正して、もう一度試してください。
  endpoint_forbidden:
    cause: "{url} は、このキーでの {name} の使用を許可していません（{reason}）。"
    remedy: プロバイダーでキーの権限を確認するか、別のモデルを選んでください。
  endpoint_model_unknown:
    cause: "{url} に {name} というモデルはありません（{reason}）。"
    remedy: "{url}/models に載っている名前を使ってください。"
  endpoint_not_found:
    cause: "{url} に /chat/completions がありません（{reason}）。"
    remedy: ベース URL を確認してください。多くは /v1 で終わります。
  endpoint_redirects:
    cause: "{url} は別の場所にリダイレクトします（HTTP {status}）。データやキーをリダイレクト先に送ることはありません。"
    remedy: 最終的なアドレスを指定してください。多くの場合、http ではなく https です。
  endpoint_quota:
    cause: "{url} のクォータかクレジットを使い切りました（{reason}）。"
    remedy: プロバイダーでクレジットを追加してから、再開してください。
  endpoint_long_wait:
    cause: "{url} から {minutes} 分の待機を求められました（{reason}）。"
    remedy: その時間が過ぎてから再開してください。
  endpoint_rate_limited:
    cause: "{url} が数分間、すべてのリクエストを拒否しています（{reason}）。"
    remedy: プロバイダーでレート制限を確認してから、再開してください。
  endpoint_unreachable:
    cause: "{url} に接続できません（{reason}）。"
    remedy: アドレスとサーバーの稼働状況を確認して、もう一度試してください。
  endpoint_failing:
    cause: "{url} へのリクエストが失敗し続けています（{reason}）。"
    remedy: サーバーを確認して、もう一度試してください。遅いだけなら、request_timeout を増やすか、max_concurrency を減らしてください。
  token_cap_reached:
    cause: 上限の {cap} トークンに達しました。使用済みは {used} トークンで、次のリクエストには最大 {needed} トークンかかります。
    remedy: 続けるには、{key} を増やしてください。
  judge_not_chosen:
    cause: ジャッジが選ばれていません。
    remedy: モデルを指定するか、「ジャッジモデルを使う」のチェックを外してください。
  judge_needs_two:
    cause: ジャッジは 2 つのモデルの回答を比較しますが、{name} には回答できるベースモデルがありません。
    remedy: against に別のランかモデルを指定するか、judge_model を空欄にしてください。
  judge_needs_answers:
    cause: ジャッジは回答を比較しますが、この評価はプレーンテキストか報酬モデルが対象のため、回答がありません。
    remedy: judge_model を空欄にしてください。テキストを生成するモデルなら、プロンプトのファイルを使えば比較できます。
  judge_does_not_decide:
    cause: ラベルのように回答を厳密に照合できる場合、判定にジャッジは使いません。ジャッジの結果は参考として併記されます。
    remedy: トークンを節約するには、ジャッジなしで評価してください。
  rubric_without_judge:
    cause: ジャッジがないため、評価基準は使われません。
    remedy: judge_model を設定してください。
  judge_failed:
    cause: ジャッジが失敗しました。{cause}
    remedy: ほかの結果には影響ありません。ジャッジが動くようになったら、もう一度評価してください。回答は再利用されます。
  chat_model_missing:
    cause: "{key} が設定されていません。"
    remedy: ここにあるモデルかランを指定してください。エンドポイントの URL を使う場合は、そこで回答するモデルの名前を指定してください。
  chat_model_unknown:
    cause: "{name} というランやフォルダーはありません。"
    remedy: エンドポイントのモデルなら、{role}_url も設定してください。Hub のモデルは owner/name の形式で指定します。
  chat_model_mute:
    cause: "{name} はスコアやラベルを出力するモデルで、テキストは生成しません。"
    remedy: チャットモデルを選んでください。
  address_from_page:
    cause: このページからはトラッカーのアドレスを指定できません。
    remedy: ダッシュボードの起動前に MLFLOW_TRACKING_URI を設定するか、ターミナルを使ってください。
  option_forbidden:
    cause: '{key} はほかのプログラムを起動できるため、このダッシュボードでは使えません。'
    remedy: この指定を外すか、ターミナルを使うか、--allow-remote-code を付けてダッシュボードを起動してください。
  bad_rule:
    cause: 'ルール {rule} は正しい式ではありません: {reason}'
    remedy: eval_loss < 0.5 のような比較式を書いてください。
  unknown_measure:
    cause: ルール {rule} の {name} は指標ではありません。
    remedy: '次から選んでください: {known}。'
  unknown_operation:
    cause: コントローラーの操作 {operation} は、ランでは実行できません。
    remedy: '次から選んでください: {known}。'
  bad_controller_file:
    cause: '{path} はコントローラーファイルではありません: {reason}'
    remedy: controller_metrics と、それぞれに name、triggers、rule、operations を持つ controllers が必要です。
  rule_faulty:
    cause: 'ルール {rule} はステップ {step} で計算できず、スキップされました: {reason}'
    remedy: 毎ステップ同じ状態なら、このルールは一度も発動しません。
  rule_never_ran:
    cause: このランには {names} の値がないため、ルール {rule} は一度も判定されませんでした。
    remedy: 検証の指標を使うルールには、検証データが必要です。
  loss_is_no_target:
    cause: 報酬から学習するランには、目標にできる損失がありません。
    remedy: '代わりに {{eval_reward > 0.9: stop}} のようなルールを書いてください。'
  two_strategies:
    cause: "マルチ GPU の戦略が複数指定されています: {kinds}。"
    remedy: オプションと accelerate の設定で、どちらか一方に揃えてください。
  deepspeed_overrules:
    cause: DeepSpeed のファイルで {key} が {value} になっており、ランのオプションを上書きしてしまいます。
    remedy: ファイル側の値を auto にしてください。
  launch_flag_reserved:
    cause: accelerate の設定 {key} は、Tuneboard の実行内容やステップの処理を変えてしまいます。
    remedy: この指定を外してください。
  slurm_flag_reserved:
    cause: sbatch の {key} は、Tuneboard が設定するものか、長形式のフラグ名ではありません。
    remedy: この指定を外してください。
  uneven_processes:
    cause: プロセス数 {processes} が {count}（{key}）で割り切れません。
    remedy: num_processes をその倍数にしてください。
  gpus_unmatched:
    cause: マシンあたり {processes} プロセスに対し、gpu_ids の GPU は {ids} 個です。
    remedy: プロセスごとに 1 つ指定するか、num_processes を auto のままにしてください。
  no_such_machine:
    cause: '{machines} 台の中にマシン {rank} はありません。'
    remedy: ランクは 0 から数えます。num_machines を確認してください。
  machines_need_meeting:
    cause: 複数マシンでは、main_process_ip と、全マシンから見える output_dir が必要です。
    remedy: どちらも、全マシンで同じ値に設定してください。
  spread_needs_one_process:
    cause: device_map は 1 つのプロセスを複数の GPU に分散しますが、このランは複数プロセスです。
    remedy: device_map を外して fsdp か deepspeed を使うか、num_processes を 1 にしてください。
  unknown_preset:
    cause: '{name} はプリセットでも .json ファイルでもありません。'
    remedy: 'プリセット: {known}。'
  strategy_needs_gpus:
    cause: '{kind} には GPU 上のプロセスが 2 つ以上必要です。足りないと、accelerate は警告なしに別の方法で学習します。'
    remedy: この指定を外してください。DDP と DeepSpeed は CPU でも動作します。
  strategy_needs_package:
    cause: '{kind} にはパッケージ {package} が必要ですが、インストールされていません。'
    remedy: accelerate のドキュメントに従ってインストールしてください。
  strategy_changed:
    cause: 指定は {processes} プロセスの {wanted} ですが、accelerate は {count} プロセスの {got} を構成しました。
    remedy: accelerate の設定と、デバイスが使えることを確認してください。
  sharing_needs:
    cause: '{key} を 2 以上にするには {other} が必要です。'
    remedy: '{other} を設定するか、{key} を 1 のままにしてください。'
  sharing_needs_full_attention:
    cause: コンテキスト並列には全層でフルアテンションが必要ですが、このモデルにはスライディングウィンドウまたは再帰層があります。
    remedy: cp_size を外すか、別のモデルを使ってください。
  sharing_needs_plain:
    cause: '{key} を 2 以上にできるのは、画像入力もソフトプロンプトもないデコーダーで、sdpa アテンションを使う場合だけです。'
    remedy: '{key} を 1 のままにしてください。'
  cannot_be_sharded:
    cause: '{key} {value} には分割されていない重みが必要ですが、FSDP と ZeRO-3 は重みを分割します。'
    remedy: DDP か、DeepSpeed のプリセット zero2 を使ってください。
  optimizer_needs_matrices:
    cause: '{optim} には完全な行列が必要ですが、{kind} は行列を平坦化または分割します。'
    remedy: AdamW か DDP を使ってください。
  settings_unreadable:
    cause: '{path} を設定のマッピングとして読み込めません: {reason}'
    remedy: ファイルを修正してください。
  too_few_gpus:
    cause: '指定された GPU（{wanted}）はこのマシンでは使えません。使える GPU: {ids}。'
    remedy: 使える GPU を指定してください。CPU で複数プロセスを試すには use_cpu を設定します。
  not_queued:
    cause: '{run} はこのマシンのキューで待機していません。'
    remedy: 順番を変えられるのは待機中のランだけです。
  nothing_to_save:
    cause: '{run} は学習中ではありません（状態: {state}）。'
    remedy: 保存できるのは実行中のランだけです。
  nothing_to_join:
    cause: '{minutes} 分待ちましたが、{path} でランが始まりませんでした。'
    remedy: 全マシンで共有するファイルシステム上の同じ output_dir を指定し、マシン 0 で開始または再開してください。
  auto_resumed:
    cause: '次の問題の後、ランを自動で再開しました（最大 {limit} 回中 {count} 回目）: {cause}'
    remedy: 失われたのは、最新のチェックポイント以降のステップだけです。
  stalled:
    cause: ランが {time} から進んでいません。
    remedy: 実行は続けています。ハングしている場合は「中止」を 2 回行うと終了し、「再開」で最新のチェックポイントから続行できます。
  settings_edited:
    cause: '{file} が編集されていますが、「再開」では変更が無視されるか、一部しか反映されません。'
    remedy: '編集を元に戻すか、ランを「複製」してください。ターミナルの場合: tuneboard train {config} run_name=NEW'
  resume_takes_no_options:
    cause: 「再開」は開始時の設定で続行するため、{options} は無視されます。
    remedy: '代わりに複製してください: tuneboard train {config} {options} run_name=NEW'
  slurm_refuses:
    cause: '{command} が失敗しました: {reason}'
    remedy: slurm_args と、このマシンで Slurm のコマンドが使えることを確認してください。
  rank_died:
    cause: ランク {rank} のワーカーが強制終了されたか、クラッシュしました。多くの場合、メモリ不足（OOM）が原因です。
    remedy: シグナルはログで確認できます。「再開」で最新のチェックポイントから続行できます。
  rank_lost:
    cause: 'ワーカー間の通信が切れました: {reason}'
    remedy: ほかのマシンとネットワークを確認してください。「再開」で最新のチェックポイントから続行できます。
  accelerate_refuses:
    cause: 'accelerate が設定を受け付けません: {reason}'
    remedy: accelerate launch --help を参照してください。
  port_busy_for_ranks:
    cause: ポート {port} は使用中です。
    remedy: 別の main_process_port を選んでください。マシンが 1 台なら指定を外してください。
  tracker_failed:
    cause: 'トラッカー {name} でエラーが発生したため、このランの記録は以降送信しません: {reason}'
    remedy: ランは続行され、ラン自体のログはすべて残ります。
  data_differs_here:
    cause: このマシンが読み込むデータが、マシン 0 と異なります。
    remedy: 全マシンで、同じパスに同じファイルを置いてください。
  sharded_cannot_answer:
    cause: 重みやシーケンスをランク間で分割するランでは、学習中に回答を生成しません。
    remedy: 代わりにチェックポイントを評価してください。
  job_config_missing:
    cause: '{inline} も {file} も設定されていません。'
    remedy: JSON の設定を、前者に base64 で渡すか、後者で指定するファイルに書いてください。
  job_config_unreadable:
    cause: '{source} から JSON オブジェクトを読み込めません: {reason}'
    remedy: 内容を修正してください。
  job_key_missing:
    cause: 設定に {key} がありません。
    remedy: 追加してください。
  job_key_refused:
    cause: Tuneboard は {key} に対応しておらず、無視すると学習内容が変わってしまいます。
    remedy: この指定を外してください。使えるキーは docs/containers.md にあります。
  job_tuner_unknown:
    cause: '{method} という peft_method はありません。'
    remedy: '次から選んでください: {known}。'
  job_key_ignored:
    cause: キー {key} は不明なため、無視されます。
    remedy: 使えるキーは docs/containers.md にあります。
  job_has_changed:
    cause: '{path} には別の設定のランがあります。'
    remedy: 新しいジョブに専用の output_dir を指定するか、overwrite_output_dir を設定してそのランを退避してください。
  secret_in_settings:
    cause: accelerate の設定に {key} が含まれており、ランのフォルダーに保存されてしまいます。
    remedy: 削除してください。AWS の場合は、ファイルでプロファイルを指定するか、AWS_ACCESS_KEY_ID と AWS_SECRET_ACCESS_KEY を設定してください。
  sagemaker_needs_login:
    cause: AWS の認証情報がありません。
    remedy: accelerate のファイルでプロファイルを指定するか、AWS_ACCESS_KEY_ID と AWS_SECRET_ACCESS_KEY を設定してください。
  sagemaker_one_machine:
    cause: SageMaker では、ランは 1 台のマシンを使い、その上で自らプロセスを起動します。
    remedy: num_machines を 1、distributed_type を 'NO' にし、オプション num_processes をマシンの GPU 数にしてください。
  sagemaker_old_image:
    cause: accelerate が選ぶイメージの Python は、3.11 より古いバージョンです。
    remedy: accelerate のファイルで image_uri を設定するか、py_version と、そのイメージの pytorch_version、transformers_version を設定してください。
  sagemaker_cannot_take:
    cause: '{key} は SageMaker では使えません。'
    remedy: この指定を外してください。代わりの方法は docs/scaling.md にあります。
  sagemaker_cannot_track:
    cause: SageMaker のマシンには、トラッカーの保存先も認証情報もありません。
    remedy: tensorboard を使ってください。そのファイルはランと一緒に取得されます。
  sagemaker_cannot_save:
    cause: 「今すぐ保存」は SageMaker のジョブには使えません。
    remedy: save_steps ステップごとに保存されます。
  sagemaker_cannot_resume:
    cause: SageMaker のジョブは、このマシンにあるチェックポイントからは続行できません。
    remedy: '{path} をそのまま評価またはエクスポートするか、ランを「複製」してください。'
  sagemaker_refuses:
    cause: 'SageMaker にジョブを投入できませんでした: {reason}'
    remedy: 認証情報と、accelerate のファイルのロール、リージョン、インスタンスタイプを確認してください。
  sagemaker_unreachable:
    cause: ジョブ {job} の状態を SageMaker に問い合わせられませんでした（{reason}）。
    remedy: 問い合わせは続けます。接続と認証情報を確認してください。
  sagemaker_not_stopped:
    cause: 'ジョブ {job} を停止できませんでした。課金が続いている可能性があります: {reason}'
    remedy: '次のコマンドを実行してください: aws sagemaker stop-training-job --training-job-name {job}'
  sagemaker_not_fetched:
    cause: '{address} からランのフォルダーを取得できませんでした: {reason}'
    remedy: 「再開」で再取得できます。新しいジョブは開始されません。
  sagemaker_ended:
    cause: 'ランの完了前に、SageMaker がジョブ {job} を終了しました: {reason}'
    remedy: ジョブの出力はログにあります。制限時間は、accelerate のファイルの additional_args にある max_run です。
  sagemaker_read_other_data:
    cause: データから得られたサンプルが、SageMaker とこのマシンで異なります。
    remedy: SageMaker 側で除外された行を確認し、評価には専用の eval_dataset を指定してください。
  target_promised:
    cause: '{path} には {run} が最終結果を書き込む予定です。'
    remedy: 別のフォルダーを選んでください。
  target_filled:
    cause: ランの開始後に {path} へ別の書き込みがあったため、最終結果をコピーしませんでした。
    remedy: そのフォルダーを空にして、ランを再開してください。学習のやり直しは発生しません。
  deepspeed_file_hidden:
    cause: accelerate の設定で指定した DeepSpeed のファイルは、ランと一緒に保存されません。
    remedy: deepspeed_config_file を外し、そのファイルをオプション deepspeed に指定してください。
  host_needs_login:
    cause: ダッシュボードを {host} で待ち受けるには、ログインの設定が必要です。
    remedy: tuneboard user add NAME --users FILE でユーザーを追加し、--users FILE を付けて起動してください。プロキシの背後やコンテナー内で自分だけが使う場合は、--trusted-host NAME を指定してください。
  secret_in_reach:
    cause: '{path} は、ページから読み取れるフォルダー内にあります。'
    remedy: ワークスペースと --allow で指定したフォルダーの外に置いてください。
  users_unreadable:
    cause: '{path} はユーザーファイルではないか、ユーザーが登録されていません。'
    remedy: tuneboard user add NAME --users FILE で追加してください。
  user_unknown:
    cause: '{path} にユーザー {name} は登録されていません。'
    remedy: tuneboard user add で追加してください。
  bad_user_name:
    cause: このユーザー名は使えません。
    remedy: 英数字、ドット、ハイフン、@ を使い、64 文字以内にしてください。
  password_too_short:
    cause: パスワードが短すぎます。
    remedy: '{count} 文字以上にしてください。'
  passwords_differ:
    cause: 2 つのパスワードが一致しません。
    remedy: もう一度入力してください。
  tls_unusable:
    cause: '証明書またはその鍵を使用できません: {reason}。'
    remedy: --tls-cert と --tls-key に PEM ファイルを指定してください。
  host_needs_tls:
    cause: "{host} で待ち受けると、パスワードとデータが暗号化されずにネットワークを流れます。"
    remedy: --tls-cert と --tls-key を指定するか、HTTPS 対応のプロキシを --trusted-host で指定してください。VPN 内であれば --no-tls でもかまいません。
  no_tls:
    cause: パスワードとデータが暗号化されずにネットワークを流れます。
    remedy: --tls-cert と --tls-key を指定するか、HTTPS 対応のプロキシの背後にダッシュボードを置いてください。
  not_owner:
    cause: このダッシュボードは起動したアカウントだけが使えますが、ご本人かどうか確認できません。
    remedy: "ご自身のものなら、起動時に表示されたトークン付きのリンクを開いてください。スクリプトでは、そのトークンを Authorization: Bearer TOKEN として送ります。そうでなければ、tuneboard --port 0 で自分用に起動するか、所有者に --users での共有を依頼してください。"
  host_not_trusted:
    cause: このダッシュボードは、{host} としてアクセスされるよう設定されていません。
    remedy: ご自身のプロキシであれば、--trusted-host {host} を付けてダッシュボードを起動してください。
  bad_root_path:
    cause: "{path} は、プロキシがダッシュボードを配信するパスとして使えません。"
    remedy: --root-path /user/ana/proxy/7860 のように、パスだけを指定してください。
  bad_trusted_host:
    cause: "{host} はホスト名ではありません。"
    remedy: --trusted-host gpu.example.com のように、ブラウザーのアドレスバーに表示される名前を指定してください。
  flags_conflict:
    cause: "{one} と {other} は併用できません。"
    remedy: どちらかを外してください。
  no_private_folder:
    cause: Tuneboard の専用フォルダー {path} を作成できません。
    remedy: XDG_STATE_HOME に、このアカウントが所有するフォルダーを設定してください。
  logout_not_stored:
    cause: "{path} に書き込めないため、ログアウトはダッシュボードの再起動までしか有効になりません: {reason}。"
    remedy: ダッシュボードのアカウントにそのファイルのフォルダーへの書き込みを許可するか、ユーザーのパスワードを変更してください。
  upload_no_space:
    cause: "{path} のディスクに空きがないため、このファイルは保存していません。"
    remedy: ランや不要なチェックポイントを削除するなどして空き容量を確保し、アップロードし直してください。
  uploads_full:
    cause: このファイルを加えると、アップロードの合計が {limit} MiB を超えます。
    remedy: "{path} からいくつか削除するか、--max-uploads-total を上げてください。"
  environment_lost:
    cause: キューに入れたときの環境変数が失われたため、トークンやキーなしで実行しました。
    remedy: HF_TOKEN などが必要な場合は、それが設定された環境から再開するか、開始し直してください。
  request_refused:
    cause: Tuneboard が応答するのは、自身のページとスクリプトからのリクエストだけです。
    remedy: 起動時に表示されたアドレスを開いてください。
  login_needed:
    cause: このダッシュボードにはログインが必要です。
    remedy: 'ログインしてください。API の場合は、tuneboard user token で発行したトークンを Authorization: Bearer TOKEN として送ってください。'
  upload_too_large:
    cause: リクエストが上限の {limit} MiB を超えています。
    remedy: 大きなファイルは --allow で指定したフォルダーに置くか、--max-upload を上げてください。
  bad_request:
    cause: 'リクエストを処理できません: {reason}'
    remedy: '/api/docs を参照してください。設定は Content-Type: application/json を付け、JSON オブジェクトとして送ります。'
  not_found:
    cause: '{name} が見つかりませんでした。'
    remedy: 名前または ID を確認してください。エクスポートは完了後にダウンロードできます。
  needs_own_processes:
    cause: 複数プロセス、DeepSpeed、accelerate の設定、Slurm のいずれかを使うランは、このプロセス内では学習できません。
    remedy: detach=True を渡してください。
  callbacks_cannot_travel:
    cause: デタッチしたランは別プロセスで動くため、Python オブジェクトを渡せません。
    remedy: 各コールバックを file.py:Class または package.module:Class の形で指定し、trust_remote_code を設定してください。
  callbacks_need_consent:
    cause: コールバック {names} は、あなたの権限で実行されるコードです。
    remedy: 信頼できる場合は trust_remote_code を設定してください。
  bad_callback:
    cause: '{entry} はクラスの指定になっていません。'
    remedy: file.py:Class または package.module:Class の形で書いてください。
  not_a_callback:
    cause: '{entry} は存在しないか、TrainerCallback ではありません。'
    remedy: transformers.TrainerCallback のサブクラスを指定してください。
  callback_fails:
    cause: 'コールバック {entry} を生成できません: {reason}'
    remedy: インポートでき、引数なしで生成できる必要があります。
  callbacks_left_behind:
    cause: '開始時にあった次のコールバックなしで、ランを続行します: {names}。'
    remedy: 必要であれば中止し、tuneboard.resume にコールバックを渡してください。
  job_aborted:
    cause: '{path} のジョブは中止されました。'
    remedy: もう一度開始してください。
  is_a_sweep:
    cause: この設定はオプションを変化させるため、複数のランになります。
    remedy: tuneboard sweep で開始するか、sweep を削除してください。
  nothing_to_sweep:
    cause: 設定に、探索するオプションがありません。
    remedy: '次のような行を追加してください。sweep: {{learning_rate: 1e-4..3e-3, lora_rank: [8, 32]}}'
  bad_sweep_values:
    cause: '{key} の探索範囲に {values} は指定できません。'
    remedy: '[8, 32] のようなリストを指定してください。数値なら 1e-4..3e-3 のような昇順の範囲も使え、末尾に log か linear を付けられます。'
  cannot_be_swept:
    cause: '{key} はトライアルごとに変えられません。'
    remedy: sweep の外で 1 回だけ設定してください。
  swept_in_vain:
    cause: 現在のオプションでは {key} は効果がないため、トライアル間で差が出ません。
    remedy: sweep から外してください。
  not_in_a_sweep:
    cause: スイープでは {key} を使えません。
    remedy: トライアルはこのマシンのキューで実行され、それぞれ専用のフォルダーに出力されます。このオプションを削除してください。
  measure_not_of_stage:
    cause: ステージ {stage} に {measure} はありません。
    remedy: sweep_measure を auto のままにしてください。
  sweep_needs_validation:
    cause: トライアルの順位付けに必要な検証データがありません。
    remedy: 検証サイズ（val_size）または eval_dataset を設定してください。auto では、40 件未満のデータからは取り分けません。
  scores_incomparable:
    cause: '{keys} を変えると、{measure} の意味がトライアルごとに変わるため比較できません。'
    remedy: 固定の eval_dataset で eval_exact_match か eval_rouge_l により順位付けするか、トライアルを評価してから選んでください。
  name_taken:
    cause: 名前 {name} はすでに使われています。
    remedy: 別の名前にしてください。
  notes_run_gone:
    cause: このランは、もうこのワークスペースにありません。
    remedy: メモがまだ必要なら、コピーしてください。
  notes_too_long:
    cause: メモが長すぎます。
    remedy: '{limit} 文字以内にしてください。'
  keys_unused:
    cause: '次の設定は反映されません: {keys}。'
    remedy: これらを無視して続行します。Tuneboard での代わりの動作は docs/moving.md にあります。
  keys_refused:
    cause: Tuneboard は {keys} に対応しておらず、無視すると結果が変わってしまいます。
    remedy: 不要なものは削除してください。近いオプションは docs/moving.md にあります。
  two_names:
    cause: '{key} と {other} は同じオプションの別名ですが、値が異なります。'
    remedy: どちらか一方だけ残してください。
  template_is_own:
    cause: テンプレート {name} ではなく、モデル付属のチャットテンプレートを使います。
    remedy: 別のものを使うには chat_template を設定してください。
  adapter_is_merged:
    cause: 既存のアダプターをモデルにマージし、その上で新しいアダプターを学習します。
    remedy: 結果は「マージ済み」でエクスポートしてください。create_new_adapter を設定すると、この警告は出なくなります。
  trains_nothing:
    cause: do_train がオフのため、この設定では何も学習されません。
    remedy: モデルのスコアや予測を得るには、「評価」を使ってください。
  is_an_export:
    cause: export_dir があるため、これはエクスポート用の設定です。
    remedy: 「エクスポート」タブで読み込むか、tuneboard export FILE を実行してください。
  export_names_nothing:
    cause: 設定にエクスポートの対象がありません。
    remedy: adapter_name_or_path を指定するか、学習済みのフォルダーを model_name_or_path に指定してください。
  no_bf16_here:
    cause: bf16 が指定されていますが、この {device} は対応していません。
    remedy: デバイスに適した精度で実行します。bf16 を削除すると、この警告は出なくなります。
  not_an_output:
    cause: '{path} は LLaMA-Factory の出力フォルダーではありません。'
    remedy: trainer_log.jsonl、trainer_state.json、adapter_config.json のいずれかがあるフォルダーを指定してください。
  output_damaged:
    cause: '{path} を読み込めません（{reason}）。'
    remedy: コピーし直すか、そのランのチェックポイントを開いてください。
  output_has_no_weights:
    cause: '{path} には safetensors 形式の重みがないため、学習曲線だけを表示します。'
    remedy: ランが完了していない場合は、チェックポイントのフォルダーを開いてください。
  output_names_no_base:
    cause: '{path} には、学習元のモデルの記載がありません。'
    remedy: '次のように指定してください: tuneboard open FOLDER --base MODEL'
  output_is_pissa:
    cause: '{path} のアダプターは、公開されているベースではなく、PiSSA で変更されたベース用です。'
    remedy: その中の pissa_converted フォルダーを開いてください。
  read_only:
    cause: '{run} は別のツールで学習されたため、読み取り専用です。'
    remedy: この重みから続けるには、「追加学習」を選んでください。
  family_not_for_stage:
    cause: "{model} は{family}モデルのため、ステージ {stage} では学習できません。"
    remedy: ステージ {stages} を使うか、別の種類のモデルを選んでください。
  format_not_for_model:
    cause: ステージ {stage} の{family}モデルは、{format} 形式でエクスポートできません。
    remedy: "次のいずれかの形式でエクスポートしてください: {formats}。"
  predict_plain_text:
    cause: "{run} はプレーンテキストで学習したため、回答するプロンプトがありません。"
    remedy: プロンプトと回答、またはラベルで学習したランを選んでください。
  predict_several_files:
    cause: "{file} には {count} 個のデータファイルがあります。"
    remedy: 1 つずつ予測してください。
  predict_which_column:
    cause: "{file} のどの列をモデルに読ませますか？"
    remedy: 学習時と同じ種類のテキストがある列を選んでください。
  predict_which_columns:
    cause: ランのプロンプトは列 {columns} から作られていますが、{file} のどの列にあたるか判断できません。
    remedy: この順で、それぞれの列を選んでください。コマンドラインでは columns.prompt=[a, b] と指定します。
  predict_column_lacking:
    cause: ランのプロンプトには {columns} も含まれていましたが、{file} にはありません。
    remedy: その列なしで回答します。別の名前になっている場合は、列のマッピングを設定してください。
  predict_columns_differ:
    cause: ランのプロンプトは {trained} から作られていましたが、今回は {used} から作られています。
    remedy: モデルはこの形のプロンプトを学習していないため、回答を確認してください。
  synthesize_no_prompts:
    cause: "{name} には、教師に渡せるプロンプトがありません。"
    remedy: 文書なら、レシピ documents を使ってください。表なら、columns.prompt=NAME のようにプロンプトの列を指定してください。
  synthesize_no_passages:
    cause: "{name} には、質問を作れるだけの長さのパッセージがありません。"
    remedy: まとまった文章のある文書を選んでください。各行がプロンプトなら、レシピ answer を使ってください。
  synthesize_no_examples:
    cause: "{name} には、新しい行の手本にできる行がありません。"
    remedy: プロンプト 1 つとその回答からなる、ツールを使わない行をいくつか用意してください。
  synthesize_all_answered:
    cause: "{name} のすべての行に、すでに回答があります。"
    remedy: 行を増やすには、レシピ expand を使ってください。または、columns.response=teacher のように教師の回答用の新しい列を指定してください。
  synthesize_images:
    cause: "{name} には画像がありますが、教師に渡せるのはテキストだけです。"
    remedy: 画像のないデータを選んでください。
  synthesize_row_template:
    cause: 行テンプレートを通した行は、教師に渡せません。
    remedy: テンプレートを外し、columns.prompt=A columns.response=B のように列を指定してください。
  synthesize_label_unknown:
    cause: "{name} の学習用の行にラベル {label} がないため、手本にできる行がありません。"
    remedy: 表記を確認するか、そのラベルの行をいくつか追加してください。
  synthesize_bad_schema:
    cause: "この JSON スキーマは使えません: {reason}"
    remedy: json_schema を修正してください。$ref はスキーマの内部を指す必要があります。
  synthesize_schema_type:
    cause: JSON スキーマが、オブジェクトや配列のスキーマではありません。
    remedy: "type: object を指定してください。いくつかの語から選ばせるには、labels を使ってください。"
  synthesize_unread_texts:
    cause: "文書の {count} か所は読み取れないため、質問を作りません。最初は {file} のページまたはセクション {row} です: {reason}。"
    remedy: 該当するファイルを差し替えるか、その部分なしで続けてください。
  synthesize_unusable_rows:
    cause: 学習に使えない {count} 行は、出力から除外されます。
    remedy: 「データ」タブまたは tuneboard check で、理由とともに確認できます。
  synthesize_output_exists:
    cause: "{path} はすでに存在するか、別のジョブが書き込み中です。"
    remedy: 別の名前を選んでください。ファイルを上書きすることはありません。
  synthesize_output_appeared:
    cause: ジョブの開始後に、{path} という名前の別のファイルが作られました。
    remedy: そのファイルを移動して、再開してください。応答はすべて保存されています。
  synthesize_input_changed:
    cause: ジョブの開始後に、{name} かそのテストデータが変更されました。
    remedy: 新しいジョブを開始してください。リクエストが同じ応答は、すべて引き継がれます。
  synthesize_cap:
    cause: 次のリクエストで上限の {cap} トークンを超える可能性があります。{rows} 行中 {made} 行で {used} トークンを使いました。全体の見積もりは {tokens} トークンでした。
    remedy: "上限を増やして続けてください: tuneboard resume {job} max_teacher_tokens=N。ここまでの行があれば、そのフォルダーの {file} に入っています。"
  synthesize_useless:
    cause: "{tried} 行のうち {made} 行しか使えなかったため、ジョブを停止しました（{reasons}）。例: {sample}"
    remedy: "{file} を確認してください。より高性能な教師か別の指示を試し、応答が打ち切られる場合は max_new_tokens を増やしてください。このまま続けるには、min_usable_share=0 で再開してください。"
  synthesize_judge_unreliable:
    cause: 2 つの回答の順序を入れ替えてもジャッジの選択が変わらないのは、{count} ペアのうち {share} だけです。選択はほぼ偶然によるものです。
    remedy: より高性能な judge_model を指定してください。または、性能の低いモデルを rejected_model に指定すれば、ジャッジは不要です。
  synthesize_one_answer:
    cause: "生成した {made} 行のうち {count} 行が同じ回答です: {answer}"
    remedy: いくつか読んで確認してください。誤っている場合は、より高性能な教師を使うか、回答を区別する基準を指示に書いてください。
  resume_cannot_change:
    cause: 再開はジョブの開始時の設定で続行するため、{key} は変更できません。
    remedy: "代わりに新しいジョブを開始してください。再開時に変更できるオプション: {keys}。"
  predict_output_format:
    cause: "{path} に、書き出せる形式の拡張子がありません。"
    remedy: 名前の末尾を {formats} のいずれかにしてください。
  predict_output_exists:
    cause: "{path} はすでに存在するか、別の予測が書き込み中です。"
    remedy: 別の名前にしてください。ファイルを上書きすることはありません。
  predict_output_appeared:
    cause: 予測の開始後に、{path} という名前の別のファイルが作られました。
    remedy: そのファイルを移動してから再開してください。これまでの回答は残っています。
  predict_output_in_own:
    cause: "{path} は Tuneboard が別の用途に使っています。"
    remedy: "{exports} の中か、ワークスペースの外のファイルを指定してください。"
  predict_output_gone:
    cause: "{path} が見つからないか、書き込み後に変更されています。"
    remedy: もう一度予測してください。
  predict_over_sheet_limit:
    cause: "{file} の {row} 行目がブックに収まりません。上限は {rows} 行、1 セルあたり {characters} 文字です。"
    remedy: 代わりに .csv、.jsonl、.parquet のいずれかに書き出してください。
  predict_workbook_converted:
    cause: 新しいブックには {file} から読み込んだシートだけが含まれ、各セルは表示どおりの文字列になります。
    remedy: 書式やほかのシートを残すには、先にファイルを .xlsx で保存してください。
  predict_file_changed:
    cause: 予測の開始後に {path} が変更されたため、回答が行と対応しない可能性があります。
    remedy: 元のファイルに戻して再開するか、新しく予測を開始してください。
  predict_model_changed:
    cause: 予測の開始後に {run} のモデルが変わりました。
    remedy: すべての行に同じモデルが回答するよう、新しく予測を開始してください。
  predict_answers_cut:
    cause: "max_new_tokens で打ち切られた回答: {count} 件。"
    remedy: これらの予測は不完全です。max_new_tokens を増やして、もう一度予測してください。
  job_not_resumable:
    cause: "{name} は種類が {kind} のジョブのため、再開できません。"
    remedy: もう一度開始してください。
  trial_unscored:
    cause: 検証で、トライアルの順位付けに使う指標が得られませんでした。正解率があるのは、回答がラベルの場合だけです。
    remedy: eval_exact_match など、別の sweep_measure を選んでください。
  auto_needs_rows:
    cause: 自動探索には、学習・選択・テスト用に使える行が {fewest} 行以上必要です。このデータは {rows} 行です。
    remedy: 行を追加するか、tuneboard check で使えない行の理由を確認してください。通常のランなら、より少ない行でも学習できます。
  auto_needs_real_rows:
    cause: 自動探索での選択とテストには、実データが {fewest} 行以上必要です。このデータには {rows} 行しかなく、モデル生成の行では代用しません。
    remedy: 実データの行を追加するか、eval_dataset と test_dataset の両方を指定してください。通常のランなら、より少ない行で実行できます。
  auto_needs_test:
    cause: 学習用の行を残したまま、テスト用の行をホールドアウトできませんでした。
    remedy: test_size を小さくするか、別のプロンプトの行を追加するか、test_dataset を指定してください。
  test_is_training_data:
    cause: テストデータに学習データのプロンプトの大半が含まれているため、新しいプロンプトでの性能を測れません。
    remedy: 別のテストデータを指定するか、指定を外してください。指定がなければ、自動探索が一部の行をホールドアウトします。
  not_with_auto:
    cause: auto はトライアルを自分で計画し、データ全体を読み込むため、{key} は併用できません。
    remedy: 指定を外してください。試したいモデルがあれば、models に列挙してください。
  models_given_twice:
    cause: models と model_name_or_path の両方が設定されています。
    remedy: どちらか一方だけにしてください。
  measure_needs_one_model:
    cause: "{measure} はトークナイザーに依存するため、異なるモデルの順位付けには使えません。"
    remedy: sweep_measure の指定を外すか、モデルを 1 つだけ指定してください。
  model_too_large_here:
    cause: このマシンのメモリに収まりません。
    remedy: 試すには、メモリの多いマシンを使ってください。
  model_not_tried:
    cause: 残り時間では 1 位になる見込みがありませんでした。
    remedy: time_limit を増やすか、models に指定してください。
  trial_out_of_time:
    cause: モデルのダウンロードとロードで、残り時間の大半を使いました。
    remedy: time_limit を増やしてください。ダウンロード済みのものは次回も使えます。
  time_limit_passed:
    cause: このマシンでは {limit} 分でモデルの学習とテストを終えられず、{spent} 分かかりました。
    remedy: time_limit を増やしてください。

options:
  Options:
    model_name_or_path:
      label: モデル
      help: Hub ID、モデルのフォルダー、または続きを学習するランの名前。
    dataset:
      label: データ
      help: ファイル、フォルダー、または Hub ID。カンマ区切りで複数指定でき、name#500 なら 500 行を使います。
    finetuning_type:
      label: 手法
      help: LoRA アダプター、全重み、一部の層、ソフトプロンプトのどれを学習するか。
    stage:
      label: ステージ
      help: どの種類のデータから学習するか。
    teacher_model:
      label: 教師モデル
      help: 同じファミリーのより大きなモデル、またはラン。Hub ID、フォルダー、ランの名前で指定します。
    multi_label:
      label: マルチラベル
      help: 1 行に複数のラベル（またはラベルなし）を認めるかどうか。auto は、回答がリストか a; b の形ならオンです。
    label_separator:
      label: ラベルの区切り
      help: 1 行のラベル同士を区切る文字。; や newline など。JSON のリストなら none。区切りがある場合、空の回答はラベルなしの行になります。
    pref_loss:
      label: 選好損失
      help: sigmoid は通常の DPO です。ORPO と SimPO は参照モデルが不要です。
    pref_beta:
      label: ベータ
      help: KL ペナルティの強さ。大きいほど参照モデルから離れにくくなります。auto は 0.1、SimPO では 2 です。
    pref_ftx:
      label: SFT 損失の重み
      help: 採用回答の SFT 損失を、この重みで加えます。
    simpo_gamma:
      label: SimPO のマージン（gamma）
      help: 採用回答の報酬が、不採用回答をどれだけ上回るべきか。
    kto_chosen_weight:
      label: 良い回答の重み
      help: 損失における良い回答の重み。
    kto_rejected_weight:
      label: 悪い回答の重み
      help: 損失における悪い回答の重み。auto は、悪い回答の重みの合計を良い回答と揃えます。
    reward_funcs:
      label: 組み込みの報酬
      help: exact_match、final_number、json_valid から選びます（複数可）。報酬の指定が何もなければ exact_match を使います。
    reward_pattern:
      label: パターン報酬
      help: 正規表現。一致する部分を含む回答に 1 を与えます。
    reward_length:
      label: 長さ報酬
      help: 目標の長さ（トークン数）。この長さの回答に 1、その 2 倍または半分の回答に 0.5 を与えます。
    reward_model:
      label: 報酬モデル
      help: ステージ rm のランの名前またはフォルダー。
    reward_file:
      label: 報酬関数
      help: Python ファイル。名前に reward を含む関数を、TRL と同じ方法で呼び出します。trust_remote_code が必要です。
    reward_weights:
      label: 報酬の重み
      help: '{{final_number: 2, length: 0.5}} のように名前で指定します。それ以外の重みは 1 です。'
    num_generations:
      label: プロンプトあたりの回答数
      help: グループサイズ。同じプロンプトの回答どうしを比較します。バッチはプロンプト数で数えます。
    max_completion_length:
      label: 回答の最大長
      help: 回答の最大トークン数。auto は 256、または長さ報酬で指定した長さの 2 倍です。
    temperature:
      label: 温度
      help: 回答をサンプリングするときの温度。
    beta:
      label: KL ペナルティ（beta）
      help: 参照モデルからの乖離へのペナルティ。auto は GRPO で 0、RLOO で 0.05 です。
    distill_beta:
      label: ダイバージェンス（beta）
      help: 1 は逆方向 KL で、教師が高い確率を与える出力に絞ります。0 は順方向 KL で、教師が出しうる出力全体をカバーします。その間は Jensen-Shannon ダイバージェンスです。
    eval_dataset:
      label: 検証データ
      help: 学習データの一部の代わりに、検証に使うデータ。
    val_size:
      label: 検証サイズ
      help: プロンプト単位でランダムにホールドアウトする量。1 未満は割合、1 以上は件数、0 はなしです。auto は約 5%（8〜200 件）で、40 件未満のデータからは取り分けません。
    max_samples:
      label: データセットごとの最大行数
      help: 各データセットから、この行数をランダムに抽出します。
    interleave_probs:
      label: データセットの重み
      help: 3, 1 のように、データセットごとに 1 つ指定します。学習サンプルに占める比率になります。
    mix_strategy:
      label: 混合方法
      help: concat は各サンプルを 1 回ずつ使います。重みに合わせるため、interleave_under は間引き、interleave_over は繰り返します。auto は重みがあれば interleave_over、なければ concat です。
    cutoff_len:
      label: 最大シーケンス長
      help: サンプルの最大トークン数。auto は、モデルのコンテキスト長とメモリが許す範囲でデータに合わせます。
    long_examples:
      label: 長すぎるサンプル
      help: whole は回答を切り詰めません。プレーンテキストは分割し、それ以外の長すぎるサンプルは使用できない行として数えます。truncate はすべて切り詰め、drop は件数にかかわらず除外し、refuse はランをエラーにします。
    block_size:
      label: ブロックサイズ
      help: 長いプレーンテキストをこのトークン数のブロックに分割します。パッキングの 1 パックもこの長さです。auto は、cutoff_len を設定していればその値、未設定ならパッキングありで 2048、なしで 4096 です。
    max_dropped_share:
      label: 使用できない行の許容率
      help: 使用できない行がデータセットのこの割合を超え、かつ 5 行を超えると、ランをエラーにします。
    dataset_seed:
      label: データのシード
      help: 行の抽出、検証データの分割、混合に使うシード。
    columns:
      label: 列のマッピング
      help: "{{prompt: text, response: category}} のように各列の役割を指定します。リストにすると、複数の列を 1 つのプロンプトや JSON の回答にまとめます。a.b で入れ子の値を参照できます。"
    column_types:
      label: JSON の回答での型
      help: "{{zip: text}} など。number、boolean、json も使えます。それ以外の列は、全セルに共通する型、なければ text になります。"
    file_splits:
      label: フォルダー内のファイルのスプリット
      help: "名前から用途がわからないファイルに、{{blood_test.csv: train}} のように指定します。validation、test、ignore も使えます。"
    data_formatter_template:
      label: 行テンプレート
      help: '{{{{column}}}} に値を埋め込み、各行を 1 つのテキストにします。チャットテンプレートは適用されません。'
    response_template:
      label: 回答テンプレート
      help: 行テンプレートやプレーンテキストで、回答の直前にあるマーカー。これより後だけを学習します。
    model_name:
      label: アシスタントの名前
      help: データ内の {{{{name}}}} を置き換えます。
    model_author:
      label: アシスタントの作者
      help: データ内の {{{{author}}}} を置き換えます。
    sheet:
      label: シート
      help: "ブックから読み込むシート。複数のファイルには、{{a.xlsx: June}} のようにファイルごとにも指定できます。"
    header_row:
      label: ヘッダー行
      help: 列名のある行（表計算ソフトでの行番号）。ヘッダーがなければ 0。空欄なら自動で検出します。
    read_hidden_rows:
      label: 非表示の行を読み込む
      help: ブック内の、フィルターで除外された行や非表示の行も読み込みます。
    dataset_encoding:
      label: 文字コード
      help: "cp1250、shift_jis など。Unicode 以外のファイルに指定します。{{a.csv: cp1250}} のようにファイルごとにも指定できます。"
    dataset_dir:
      label: データフォルダー
      help: dataset_info.json の場所。データの相対パスは、ここからも探します。
    streaming:
      label: ストリーミング
      help: 学習しながらトークン化し、各データセットの先頭 1,000 行だけをチェックします。max_steps が必要です。
    buffer_size:
      label: シャッフルバッファー
      help: ストリームをこの件数の範囲でシャッフルします。
    default_system:
      label: システムプロンプト
      help: システムプロンプトのないすべての会話に付けます。
    chat_template:
      label: チャットテンプレート
      help: モデル付属のものの代わりに使います。plain、alpaca、chatml、llama3、mistral、gemma、.jinja ファイル、または Jinja の文字列。
    tools_prompt:
      label: ツール呼び出しの形式
      help: native はチャットテンプレートに任せ、欠落する場合は hermes を使います。
    enable_thinking:
      label: "思考を有効にする"
      help: "回答の前にモデルが推論するかどうか。auto は、学習用の回答に推論があればオンです。オフにするとデータの推論を除外します。"
    add_special_tokens:
      label: 追加の特殊トークン
      help: <think>, </think> など、語彙に追加するトークン。その埋め込みも学習します。
    special_tokens:
      label: PAD・EOS・BOS・UNK トークン
      help: '{{pad_token: <PAD>}} など。トークナイザーにないものは、追加して学習します。'
    train_on_prompt:
      label: プロンプトも学習
      help: 回答だけでなく、プロンプトでも損失を計算します。
    mask_history:
      label: 最後のターンのみ学習
      help: 会話のそれ以前の回答は、コンテキストとして扱い、損失から除外します。
    loss_scale:
      label: 損失の重み
      help: '回答の部分ごとの重み。react、ignore_empty_think、または {{"Action:": 2, "/[0-9]+/": 3}} のようなルール。'
    lora_rank:
      label: LoRA ランク
      help: アダプターの大きさ。大きいほど多く学習でき、メモリも多く使います。
    lora_alpha:
      label: LoRA アルファ
      help: アダプターの出力を「アルファ ÷ ランク」倍します。auto では 2 倍になります。
    lora_dropout:
      label: LoRA ドロップアウト
      help: 学習中にアダプターの入力を 0 にする割合。
    lora_target:
      label: 対象モジュール
      help: q_proj, v_proj などの名前。all は、LM ヘッドと MoE のエキスパートおよびルーターを除くすべての線形層です。
    lora_experts:
      label: エキスパートにも LoRA
      help: ルーティング対象の各エキスパートにもアダプターを付けます。より多く学習できますが、メモリと時間を大幅に多く使います。
    additional_target:
      label: 追加の学習対象
      help: embed_tokens, lm_head, norm など、全体を学習するモジュール。
    use_dora:
      label: DoRA
      help: 各行の大きさと方向を分けて学習します。学習は遅くなります。
    use_rslora:
      label: rsLoRA
      help: 「アルファ ÷ ランクの平方根」でスケーリングします。高ランク向きです。
    loraplus_lr_ratio:
      label: LoRA+ の倍率
      help: アダプターの B 行列の学習率を、この倍率（16 など）にします。
    pissa_init:
      label: PiSSA
      help: アダプターを、ゼロではなくベースの主成分で初期化します。
    pissa_iter:
      label: PiSSA の反復回数
      help: 高速 SVD の反復回数。-1 なら厳密な SVD です。
    pissa_convert:
      label: PiSSA を変換
      help: 元のベースで使える通常の LoRA アダプターも、pissa_converted に保存します。
    freeze_trainable_layers:
      label: 学習する層数
      help: 末尾からこの数の層を学習します。負の値なら先頭からです。
    num_virtual_tokens:
      label: 仮想トークン数
      help: ソフトプロンプトの長さ。各サンプルの前に置く、学習対象のトークン数。
    prompt_tuning_init_text:
      label: ソフトプロンプトの初期値
      help: このテキストを繰り返すか切り詰めて初期化します。空欄ならランダムなトークンです。
    image_max_pixels:
      label: 画像の最大ピクセル数
      help: これより大きい画像は、このピクセル数に縮小します。
    do_image_splitting:
      label: 画像をタイルに分割
      help: 各画像をタイルに分割します。オフにすると、SmolVLM などでは細部が見えにくくなる代わりに、トークン数が 10 分の 1 になります。auto はモデルの既定値です。
    freeze_vision_tower:
      label: ビジョンタワーをフリーズ
      help: 画像エンコーダーを学習しません。
    freeze_multi_modal_projector:
      label: プロジェクターをフリーズ
      help: ビジョンタワーと言語モデルをつなぐ部分を学習しません。
    learning_rate:
      label: 学習率
      help: auto はモデルのサイズで決まります。LoRA は 135M パラメータで 1e-3、8B で 2e-4、full はその 10 分の 1、freeze は 3 分の 1、prompt は 0.03 です。sft 以外のステージではさらに小さくなります。エンコーダーは full で 1e-4、MiniLM より大きければそれより小さくなります。
    max_steps:
      label: 最大ステップ数
      help: エポック数の代わりに、この回数のオプティマイザーステップだけ学習します。
    num_train_epochs:
      label: エポック数
      help: データ全体を学習する回数。sft では、文書についての質問や、行数の少ないラベル・JSON のデータの場合、デフォルトが最大 12 まで増えます。分類器のデフォルトは行数に応じて 2〜20 です。
    per_device_train_batch_size:
      label: バッチサイズ
      help: デバイスごとの 1 バッチのサンプル数。各ステップはメモリに収まるマイクロバッチに分けて計算するため、必要なメモリには影響しません。
    gradient_accumulation_steps:
      label: 勾配累積
      help: オプティマイザーの 1 ステップあたりのバッチ数。
    packing:
      label: パッキング
      help: バッチをサンプル数ではなく、block_size トークンのパック数で数えます。ステップは少なく大きくなりますが、速くはなりません。auto はステージ pt でオンになります。
    lr_scheduler_type:
      label: 学習率スケジューラー
      help: ウォームアップ後の学習率の変え方。
    warmup_steps:
      label: ウォームアップステップ数
      help: ウォームアップのステップ数。1 未満なら割合です。
    warmup_ratio:
      label: ウォームアップ比率
      help: 全ステップのうち、学習率を 0 から上げていく期間の割合。
    optim:
      label: オプティマイザー
      help: Adafactor、8 ビット版、GaLore、APOLLO は AdamW より省メモリです。GaLore と APOLLO はアダプターには使えません。
    optim_args:
      label: オプティマイザーの引数
      help: rank=64, update_proj_gap=100, scale=0.25 など。
    neftune_noise_alpha:
      label: NEFTune アルファ
      help: 学習中に埋め込みに加えるノイズの強さ（5 など）。標準モードで実行されます。
    weight_decay:
      label: 重み減衰
      help: 学習する重みを 0 に近づけます。
    max_grad_norm:
      label: 勾配クリッピング
      help: これより大きい勾配は、このノルムに縮小します。0 なら無効です。
    train_sampling_strategy:
      label: サンプルの順序
      help: random はエポックごとにシャッフルし、sequential はファイルの順序のままにします。
    seed:
      label: シード
      help: アダプターの初期値、サンプルの順序、ドロップアウトに使うシード。
    logging_steps:
      label: ログ間隔
      help: 曲線に点を記録する間隔（ステップ数）。auto は 1 で、非常に長いランでは最大 10 です。
    eval_steps:
      label: 検証間隔
      help: 検証の間隔（ステップ数）。最後のステップは必ず検証します。auto は検証時間を全体の約 1 割に抑えます。
    eval_first_step:
      label: 最初のステップを検証
      help: 検証曲線の始点になります。auto では、eval_steps が未設定なら検証します。
    eval_samples:
      label: 回答例の数
      help: 検証のたびにモデルが回答する検証プロンプトの数。ランのページに表示されます。
    predict_with_generate:
      label: 検証時に回答を生成
      help: 検証のたびにすべての検証プロンプトに回答し、完全一致率や ROUGE などを記録します。時間がかかります。
    keep_best_checkpoint:
      label: ベストを保持
      help: 検証結果がベストを更新するたびに保存し、そのチェックポイントを残します。save_steps を設定した場合、auto では最終結果になるときだけ残します。
    load_best_model_at_end:
      label: ベストを最終結果にする
      help: auto は、タスク自体の指標でベストのチェックポイントが最後のステップを明確に上回れば、それを最終結果にします。true は検証損失が最小または報酬が最大のもの、false は最後のステップです。
    save_steps:
      label: 保存間隔
      help: チェックポイントの間隔（ステップ数）。auto は全体の 10 分の 1（10〜500 ステップ）です。
    save_total_limit:
      label: チェックポイント保持数
      help: 古いものから削除します。auto はアダプターなら 10 個、モデル全体なら 2 個です。
    plot_loss:
      label: グラフを保存
      help: 損失曲線を PNG ファイルとしてランのフォルダーに保存します。
    early_stopping_steps:
      label: 早期終了までの回数
      help: この回数の検証で続けて改善がなければ、ランを終了します。
    early_stopping_threshold:
      label: 早期終了のしきい値
      help: 早期終了の判定で、この値を超える差だけを改善とみなします。
    target_loss:
      label: 目標損失
      help: 検証損失がこの値まで下がったらランを終了します。検証がなければ学習損失を使います。
    max_minutes:
      label: 制限時間
      help: 学習時間がこの分数に達したらランを終了します。再開の前後を通算します。
    rules:
      label: ルール
      help: 'ログの指標を使った条件式と、その動作。{{grad_norm > 50: save}} など。'
    trainer_controller_config_file:
      label: コントローラーファイル
      help: fms-hf-tuning 形式のルール。
    auto_resume:
      label: クラッシュ後の自動再開
      help: クラッシュしたランが最新のチェックポイントから自動で再開する回数の上限。
    stall_minutes:
      label: 停滞の警告
      help: この分数のあいだ進捗がないと警告します。ランは止めません。
    callbacks:
      label: コールバック
      help: TrainerCallback のクラスを package.module:Class または file.py:Class の形で指定します。trust_remote_code が必要です。
    sweep:
      label: 探索空間
      help: '{{lora_rank: [8, 32], learning_rate: 1e-4..3e-3}} のように、それぞれにリストか範囲を指定します。「開始」で複数のランを実行し、順位を付けます。'
    sweep_trials:
      label: トライアル数
      help: ランの数。auto はリストの全組み合わせで、範囲を含む場合は 12 です。
    sweep_measure:
      label: 順位付けの指標
      help: トライアルの順位付けに使う指標。auto は検証損失で、GRPO と RLOO では報酬、分類器では正解率です。
    sweep_pruning:
      label: 枝刈り
      help: 完了済みトライアルの同時点の中央値より悪いトライアルを終了します。
    report_to:
      label: トラッカー
      help: tensorboard、wandb、mlflow、trackio、aim から選びます（複数可）。ラン自体のログは常に保存されます。
    experiment:
      label: 実験名
      help: トラッカーでランを記録するプロジェクトまたは実験。
    exp_metadata:
      label: 実験のメタデータ
      help: 'オプションと一緒に記録します。{{team: search}} など。'
    aim_repo:
      label: Aim リポジトリ
      help: 空欄なら、ワークスペースの trackers/aim です。
    mlflow_tracking_uri:
      label: MLflow トラッキング URI
      help: 空欄なら $MLFLOW_TRACKING_URI、それもなければワークスペースの trackers/mlflow.db です。
    training_logs_filename:
      label: 追加のログ
      help: 損失を fms-hf-tuning 形式で書き出す、ランのフォルダー内のファイル。
    model_revision:
      label: リビジョン
      help: Hub のモデルのブランチ、タグ、またはコミット。使ったコミットはランに記録されます。
    adapter_name_or_path:
      label: 開始点のアダプター
      help: ランの名前、または LoRA アダプターのフォルダー。先にモデルにマージされます。
    tokenizer_name_or_path:
      label: トークナイザー
      help: モデル付属のものの代わりに使う、Hub ID またはフォルダー。
    model_hub:
      label: Hub
      help: ID の検索先。
    cache_dir:
      label: キャッシュフォルダー
      help: Hub の通常のキャッシュの代わりに使う、モデルのダウンロード先。
    trust_remote_code:
      label: リモートコードを信頼
      help: Python コードを同梱したモデル、報酬関数、コールバックに必要です。コードはあなたの権限で実行されます。
    rope_scaling:
      label: RoPE スケーリング
      help: モデルのコンテキスト長を cutoff_len まで拡張します。cutoff_len が auto なら最大 4 倍です。
    shift_attn:
      label: シフトスパースアテンション
      help: 長いサンプルを速く学習する LongLoRA の手法です。アテンションを、最大シーケンス長の 4 分の 1 のグループ内に限定します。検証と回答ではフルアテンションを使います。
    embedding_size_multiple_of:
      label: 語彙サイズのパディング
      help: トークンの追加時に、埋め込みの行数をこの値の倍数に増やします。
    dtype:
      label: 重みの型
      help: auto は、GPU でアダプターを学習する場合は 16 ビット、それ以外は float32 です。
    bf16:
      label: bf16 混合精度
      help: bfloat16 で演算します。auto は、対応する GPU と、計測して速かった CPU で使います。
    fp16:
      label: fp16 混合精度
      help: float16 で演算します。auto は、bfloat16 非対応の GPU で使います。
    quantization_bit:
      label: 量子化ビット数
      help: フリーズした重みを 4 ビット（QLoRA）または 8 ビットで保持し、メモリを節約します。
    quantization_method:
      label: 量子化方式
      help: bitsandbytes と HQQ は 4 ビットと 8 ビット、torchao と EETQ は 8 ビットに対応します。
    quantization_type:
      label: 4 ビットの型
      help: NF4 は FP4 より重みの分布に適しています。
    double_quantization:
      label: 二重量子化
      help: スケールも量子化し、重み 1 つあたり 0.4 ビット節約します。
    bnb_4bit_compute_dtype:
      label: 4 ビット時の演算型
      help: 重みを逆量子化するときの型。auto は重みの型と同じです。
    flash_attn:
      label: アテンションの実装
      help: fa2 と fa3 は FlashAttention、disabled は transformers の eager アテンションです。auto 以外は標準モードで実行されます。
    device_map:
      label: デバイスマップ
      help: 1 つの GPU に収まらないモデルの層を、複数の GPU に順に配置します。
    max_memory:
      label: デバイスごとの最大メモリ
      help: "{{0: 20GiB, 1: 24GiB}} のように、重みが使えるメモリの上限をデバイスごとに指定します。"
    gradient_checkpointing:
      label: 勾配チェックポイント
      help: アクティベーションを再計算してメモリを節約する代わりに、時間が最大 1.5 倍かかります。auto は必要最小限の層だけに使います。
    checkpointed_layers:
      label: 勾配チェックポイントの層数
      help: 最初に適用する層の数。サンプルが収まらなければ増やします。
    max_tokens_per_pass:
      label: マイクロバッチの最大トークン数
      help: 各ステップを、このトークン数以下のマイクロバッチに分けて計算します。勾配は変わりません。auto は空きメモリに合わせます。
    gpu_memory_fraction:
      label: GPU メモリの使用率
      help: ランが使える GPU メモリ（VRAM）の割合の上限。
    fast_path:
      label: 高速モード
      help: パディングやロジット全体のテンソルなしで、同じ勾配を計算します。オフにすると、transformers と TRL の標準の処理で計算します。
    torch_compile:
      label: torch.compile
      help: コンパイルに 1 分ほどかかりますが、その後は GPU で速くなります。auto は、GPU での長いランで使います。
    cuda_graphs:
      label: CUDA グラフ
      help: GPU の処理を一度記録してリプレイし、Python を待たずに済むようにします。auto は、200 ステップ以上のランで使います。
    use_cpu:
      label: CPU で学習
      help: GPU があっても使いません。
    num_processes:
      label: プロセス数
      help: マルチ GPU 学習用。GPU ごとに 1 つで、全マシンの合計です。auto はマシンごとに 1 つ、または gpu_ids で指定した数です。
    gpu_ids:
      label: GPU
      help: 0, 1 など。空欄なら、先に空いた GPU を使います。
    deepspeed:
      label: DeepSpeed
      help: zero1、zero2、zero3、zero2_offload、zero3_offload、または独自の JSON ファイル。
    fsdp:
      label: FSDP2
      help: 重みを複数の GPU に分割します。これも DeepSpeed も使わない場合は、各 GPU がコピーを持ちます（DDP）。
    cp_size:
      label: コンテキスト並列
      help: 各サンプルをこの数の GPU で分担します。FSDP2 が必要です。
    sp_size:
      label: シーケンス並列
      help: 各サンプルをこの数の GPU で分担します。DeepSpeed が必要です。
    num_machines:
      label: マシン数
      help: マルチノード学習のノード数。全マシンからランのフォルダーが見える必要があります。
    machine_rank:
      label: このマシンのランク
      help: このマシンの番号。マシン 0 がランを作成し、ほかのマシンはその output_dir を通じて参加します。
    main_process_ip:
      label: メインプロセスのアドレス
      help: ほかのマシンから接続できる、マシン 0 のアドレス。
    main_process_port:
      label: メインプロセスのポート
      help: 空欄なら、マシンが 1 台の場合は空いているポート、複数の場合は 29500 です。
    accelerate_config_file:
      label: accelerate の設定
      help: accelerate config で作成したファイル。
    accelerate_launch_args:
      label: accelerate のフラグ
      help: 'accelerate launch のフラグ。{{dynamo_backend: inductor}} など。'
    slurm:
      label: Slurm に投入
      help: 各ノードから、この Tuneboard のインストール先とランが見える必要があります。
    slurm_args:
      label: Slurm のフラグ
      help: 'sbatch の長形式のフラグ。{{partition: gpu, time: 120}} など。'
    run_name:
      label: ラン名
      help: 空欄なら、データの名前から付けます。
    output_dir:
      label: 出力フォルダー
      help: ワークスペース内のフォルダーの代わりに使う、新規または空のフォルダー。
    overwrite_output_dir:
      label: 以前のランを置き換える
      help: フォルダーに以前のランがあれば、同じ階層の .replaced に移動します。ラン以外のフォルダーは変更しません。
    save_model_dir:
      label: 最終結果のコピー先
      help: 最終的な重みとトークナイザーをコピーする、新規または空のフォルダー。
    lora_post_process_for_vllm:
      label: vLLM 用アダプター
      help: チェックポイントと最終結果で、追加トークンの埋め込みを別ファイルに保存します。
    extra_args:
      label: トレーナーの追加引数
      help: 'そのステージの TRL の設定にそのまま渡します。{{adam_beta2: 0.95}} など。引数名は TRL のバージョンで変わることがあります。'
  CheckpointOptions:
    checkpoint:
      label: チェックポイント
      help: 最終結果の代わりに使うチェックポイントのステップ。
  ModelOptions:
    trust_remote_code:
      label: リモートコードを信頼
      help: モデルに同梱された Python コードを実行します。ランでは、そのランの設定が使われます。
  Sampling:
    max_new_tokens:
      label: 最大生成トークン数
      help: 回答の最大長。auto は 1,024 で、評価では最長の正解の 1.5 倍（最低 32）です。
    temperature:
      label: 温度
      help: 0 なら常に最も確率の高いトークンを選びます。高いほど多様になります。
    do_sample:
      label: サンプリング
      help: auto は、温度が 0 より大きいときにサンプリングします。true で温度が 0 の場合は、温度 1 でサンプリングします。
    top_p:
      label: Top p
      help: 累積確率がこの値に達するまでの上位トークンからサンプリングします。
    top_k:
      label: Top k
      help: この数の上位トークンからサンプリングします。0 なら全トークンです。
    repetition_penalty:
      label: 繰り返しペナルティ
      help: 1 より大きいと、既出のトークンが選ばれにくくなります。
    seed:
      label: シード
      help: サンプリングを再現可能にします。
  EndpointOptions:
    max_concurrency:
      label: 最大同時リクエスト数
      help: エンドポイントに同時に送る数。429 が返る間は減らします。
    request_timeout:
      label: リクエストのタイムアウト
      help: エンドポイントの回答 1 件を待つ秒数。過ぎると再リクエストします。
  EvaluateOptions:
    eval_dataset:
      label: データ
      help: 空欄なら、ランでホールドアウトした行を使います。正解のないプロンプトも使えます。
    against:
      label: 比較対象
      help: ベースモデルの代わりに比較する、別のラン、チェックポイント、またはモデル。
    judge_model:
      label: ジャッジ
      help: 2 つの回答を比較するモデルまたはラン。エンドポイントを使う場合は、そこでのモデル名です。
    judge_url:
      label: ジャッジのエンドポイント
      help: http://localhost:8080/v1 などの OpenAI 互換エンドポイント。
    judge_rubric:
      label: 評価基準
      help: どのような回答を良いとするか。空欄なら、まず正確さ、次に的確さとわかりやすさです。
    max_judge_tokens:
      label: トークン上限
      help: ジャッジの入出力の合計がこれを超える前に、判定を停止します。
    baselines:
      label: ベースライン
      help: commonest、tfidf、few_shot、embeddings から任意に選ぶか、none。空欄なら、タスクに適したものをすべて使います。
    columns:
      label: 列のマッピング
      help: 列名がランのデータと異なる場合に、各列の役割を指定します。
    sheet:
      label: シート
      help: ブックから読み込むシート。
    header_row:
      label: ヘッダー行
      help: 列名のある行（表計算ソフトでの行番号）。ヘッダーがなければ 0。空欄なら自動で検出します。
    read_hidden_rows:
      label: 非表示の行を読み込む
      help: ブック内の、フィルターで除外された行や非表示の行も読み込みます。
    dataset_encoding:
      label: 文字コード
      help: cp1250、shift_jis など。Unicode 以外のファイルに指定します。
    file_splits:
      label: フォルダー内のファイルのスプリット
      help: "名前から用途がわからないファイルに、{{blood_test.csv: test}} のように指定します。評価にはテスト用のファイルを使います。"
    max_samples:
      label: データセットごとの最大行数
      help: 各データセットから、学習に使っていない行をこの数だけランダムに抽出します。
    default_system:
      label: システムプロンプト
      help: システムプロンプトのない会話に付けます。空欄ならランの設定を使います。
    per_device_eval_batch_size:
      label: バッチサイズ
      help: 同時に生成する回答の最大数。空欄の場合はデバイスに合わせます。
    num_beams:
      label: ビーム数
      help: 2 以上でビームサーチになります。
  PredictOptions:
    file:
      label: ファイル
      help: 回答する行のファイル。学習で読み込める形式ならどれでも使えます。
    output_file:
      label: 出力ファイル
      help: 新しいファイル。形式は拡張子（csv、tsv、jsonl、json、xlsx、parquet）で決まります。
    columns:
      label: 列のマッピング
      help: 列名がランのデータと異なる場合に、各列の役割を指定します。
    sheet:
      label: シート
      help: ブックから読み込むシート。
    header_row:
      label: ヘッダー行
      help: 列名のある行（表計算ソフトでの行番号）。ヘッダーがなければ 0。空欄なら自動で検出します。
    dataset_encoding:
      label: 文字コード
      help: cp1250、shift_jis など。Unicode 以外のファイルに指定します。
    default_system:
      label: システムプロンプト
      help: システムプロンプトのない会話に付けます。空欄ならランの設定を使います。
    max_new_tokens:
      label: 最大生成トークン数
      help: 回答の最大長。auto はランのラベルや JSON が収まる長さで、それ以外は 1,024 です。
    per_device_eval_batch_size:
      label: バッチサイズ
      help: 同時に生成する回答の最大数。空欄の場合はデバイスに合わせます。
  SynthesizeOptions:
    dataset:
      label: データ
      help: 元にする文書、プロンプト、またはラベル付きの行。ファイル、フォルダー、Hub ID で指定します。
    recipe:
      label: レシピ
      help: answer は欠けている回答やラベルを補い、documents は質問と回答を作り、expand は似た行を増やし、prefer は DPO 用のペアを作ります。auto はデータから判断します。
    teacher_model:
      label: 教師モデル
      help: モデルまたはラン。エンドポイントを使う場合は、そこでのモデル名です。
    teacher_url:
      label: 教師のエンドポイント
      help: http://localhost:8080/v1 などの OpenAI 互換エンドポイント。
    trust_remote_code:
      label: リモートコードを信頼
      help: モデルに同梱の Python コードを実行します。ランには、そのラン自身の設定が使われます。
    instruction:
      label: 指示
      help: 教師に渡す指示。空欄なら、レシピの標準の指示です。
    num_rows:
      label: 生成する行数
      help: 生成する最大の行数。空欄なら、データから作れるすべてです。expand は、データが 2 倍になるまで少数のラベルを補います（最大 1,000 行）。
    max_teacher_tokens:
      label: トークン上限
      help: プロンプトと回答の合計がこれを超える前に、ジョブを停止します。上限を増やせば続行できます。
    output_file:
      label: 出力ファイル
      help: 新しい .jsonl ファイル。空欄なら、ワークスペースの exports に保存します。
    preview:
      label: プレビュー
      help: 5 行だけ生成して表示し、ファイルには書き込みません。
    dry_run:
      label: ドライラン
      help: レシピ、指示、トークン数の見積もりだけを表示します。教師は呼び出しません。
    labels:
      label: ラベル
      help: answer では選択肢のラベル、expand では行を生成する対象のラベル。空欄なら、データのラベルです。
    json_schema:
      label: JSON スキーマ
      help: すべての回答が従うスキーマ。空欄なら、データの回答が JSON の場合はそのスキーマです。
    questions_per_passage:
      label: パッセージあたりの質問数
      help: 短いパッセージでは少なくなります。
    wordings_per_question:
      label: 質問あたりの言い回し数
      help: それぞれが同じ回答を持つ 1 行になります。ほかの言い回しで事実を学べたかをテストするため、1 つをホールドアウトすることがあります。
    passage_length:
      label: パッセージの長さ
      help: パッセージの最大文字数。
    keep_real_rows:
      label: 実データの行を残す
      help: 学習時に実データで検証できるよう、元のデータの行も出力に含めます。
    rejected_model:
      label: 弱いモデル
      help: このモデルの回答を不採用回答にします。空欄なら、データの回答に対して教師の回答を不採用にするか、2 つの回答をジャッジが順位付けします。
    rejected_url:
      label: 弱いモデルのエンドポイント
      help: 弱いモデル用の OpenAI 互換エンドポイント。
    judge_model:
      label: ジャッジ
      help: 2 つの回答を両方の順序で比較し、順位を付けるモデル。空欄なら、教師です。
    judge_url:
      label: ジャッジのエンドポイント
      help: ジャッジ用の OpenAI 互換エンドポイント。
    min_usable_share:
      label: 使える行の最低割合
      help: 使える行の割合がこれを下回ると、ジョブを途中で停止します。
    temperature:
      label: 温度
      help: 高いほど多様になります。auto は、回答では 0、新しいプロンプトでは約 1 です。
    max_new_tokens:
      label: 最大生成トークン数
      help: 応答の最大長。打ち切られた応答は破棄します。auto は生成する内容に応じて決まります。
    seed:
      label: シード
      help: 例の選択とサンプリングに使うシード。シードを変えると、別の行が生成されます。
    eval_dataset:
      label: 検証・テストデータ
      help: 教師には見せず、生成する行との重複も認めない行。
    stage:
      label: 学習するステージ
      help: classify では、回答はラベルです。dpo、kto、rm では、レシピ auto は prefer になります。
    val_size:
      label: 検証サイズ
      help: プロンプト単位でランダムにホールドアウトする量。1 未満は割合、1 以上は件数、0 はなしです。auto は約 5%（8〜200 件）で、40 件未満のデータからは取り分けません。
    dataset_seed:
      label: データのシード
      help: 行の抽出、検証データの分割、混合に使うシード。
    max_samples:
      label: データセットごとの最大行数
      help: 各データセットから、この行数をランダムに抽出します。
    columns:
      label: 列のマッピング
      help: "{{prompt: text, response: category}} のように各列の役割を指定します。リストにすると、複数の列を 1 つのプロンプトや JSON の回答にまとめます。a.b で入れ子の値を参照できます。"
    column_types:
      label: JSON の回答での型
      help: "{{zip: text}} など。number、boolean、json も使えます。それ以外の列は、全セルに共通する型、なければ text になります。"
    file_splits:
      label: フォルダー内のファイルのスプリット
      help: "名前から用途がわからないファイルに、{{blood_test.csv: train}} のように指定します。validation、test、ignore も使えます。"
    sheet:
      label: シート
      help: "ブックから読み込むシート。複数のファイルには、{{a.xlsx: June}} のようにファイルごとにも指定できます。"
    header_row:
      label: ヘッダー行
      help: 列名のある行（表計算ソフトでの行番号）。ヘッダーがなければ 0。空欄なら自動で検出します。
    read_hidden_rows:
      label: 非表示の行を読み込む
      help: ブック内の、フィルターで除外された行や非表示の行も読み込みます。
    dataset_encoding:
      label: 文字コード
      help: "cp1250、shift_jis など。Unicode 以外のファイルに指定します。{{a.csv: cp1250}} のようにファイルごとにも指定できます。"
    dataset_dir:
      label: データフォルダー
      help: dataset_info.json の場所。データの相対パスは、ここからも探します。
    multi_label:
      label: マルチラベル
      help: 1 行に複数のラベル（またはラベルなし）を認めるかどうか。auto は、回答がリストか a; b の形ならオンです。
    model_name:
      label: アシスタントの名前
      help: データ内の {{{{name}}}} を置き換えます。
    model_author:
      label: アシスタントの作者
      help: データ内の {{{{author}}}} を置き換えます。
    default_system:
      label: システムプロンプト
      help: システムプロンプトのないすべての会話に付けます。
  SuspectOptions:
    model_name_or_path:
      label: モデル
      help: 学習する予定のモデル。ランの場合は、どの行をホールドアウトするかに影響します。
    encoder:
      label: エンコーダー
      help: テキストを読む文エンコーダー。auto は、その言語に合う小さなモデルです。none なら TF-IDF だけを使い、何もダウンロードしません。
    max_checked_rows:
      label: チェックする最大行数
      help: これより行が多い場合は、ランダムに抽出してチェックします。auto は 100,000 で、テキストが長い場合やラベルが多い場合は少なくなります。
    output_file:
      label: 出力ファイル
      help: リストを書き出す新しい .csv ファイル。空欄なら、ジョブのフォルダーにだけ保存します。
    apply:
      label: 適用
      help: 誤りの疑いがあるラベルの修正も行い、データの新しいバージョンにします。ホールドアウトの行はそのままです。
  ChatOptions:
    default_system:
      label: システムプロンプト
      help: 空欄なら、ランの学習時のものを使います。
    against:
      label: 比較対象
      help: 各メッセージに一緒に回答する、別のラン、チェックポイント、またはモデル。
  ExportOptions:
    format:
      label: 形式
      help: 「マージ済み」は transformers と vLLM 用、「アダプター」は PEFT 用、「GGUF」は llama.cpp と Ollama 用、「ONNX」は onnxruntime で動かす分類器用です。
    gguf_type:
      label: GGUF のタイプ
      help: 小さいタイプほど精度が下がります。q8_0 より後のタイプには、PATH 上に llama-quantize が必要です。
    lora_post_process_for_vllm:
      label: vLLM 用
      help: 追加トークンの埋め込みを、アダプターから new_embeddings.safetensors に移します。
    export_dir:
      label: フォルダー
      help: 新規または空のフォルダー。
    export_dtype:
      label: 重みの型
      help: auto は、ランの学習時の型です。
    export_size:
      label: 最大シャードサイズ
      help: GB 単位。これより大きいモデルはシャードに分割します。
    temperature:
      label: 温度
      help: エクスポートするモデルの既定値。空欄なら、「チャット」や「評価」と同じく最も確率の高いトークンを選びます。
    top_p:
      label: Top p
      help: 累積確率がこの値に達するまでの上位トークンからサンプリングします。
    top_k:
      label: Top k
      help: この数の上位トークンからサンプリングします。0 なら全トークンです。
    repetition_penalty:
      label: 繰り返しペナルティ
      help: 空欄なら、「チャット」や「評価」と同じくペナルティなしです。
    max_new_tokens:
      label: 最大生成トークン数
      help: 回答の最大長。空欄なら、「チャット」と同じ 1,024 です。
    export_hub_model_id:
      label: リポジトリ
      help: you/model など。検証済みのエクスポートを、HF_TOKEN を使ってここにプッシュします。
    hub_private_repo:
      label: 非公開
      help: リポジトリを自分だけが見られるようにします。
  DoctorOptions:
    checks:
      label: チェック項目
      help: 実行するチェック。空欄ならすべて実行します。
    check_minutes:
      label: 制限時間
      help: この分数を超えたチェックは、ハングしたとみなして失敗にします。
    use_cpu:
      label: CPU を使う
      help: GPU があっても使いません。
    gpu_ids:
      label: GPU
      help: 0, 1 など。使うのは最大 2 基です。空欄なら、先に空いた GPU を使います。
