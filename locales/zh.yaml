# Model-made translation of en.yaml, and of the options' labels and help.

groups:
  main: 模型、数据与方法
  stage: 标签、偏好与奖励
  vision: 图像
  data: 数据集、验证与长度
  reading: 数据读取
  prompting: 提示词与损失
  lora: 方法设置
  experts: 混合专家（MoE）
  optimizer: 优化
  progress: 验证与检查点
  rules: 停止规则与崩溃处理
  sweep: 超参搜索
  trackers: 实验跟踪
  model: 模型来源
  hardware: 速度、内存与精度
  devices: 多 GPU 与集群
  output: 名称与输出
  rows: 数据行
  files: 文件
  sampling: 采样
  hub: 推送到 Hub
  endpoint: 端点请求

expects:
  int: 整数
  float: 数值
  bool: true 或 false
  str: 文本
  Path: 路径
  list: 列表
  dict: 映射
  gt: "> {bound}"
  ge: ≥ {bound}
  lt: < {bound}
  le: ≤ {bound}
  and: " 且 "
  or: " 或 "

states:
  queued: 排队中
  running: 运行中
  stopping: 正在停止
  finished: 已完成
  aborted: 已中止
  failed: 失败
  interrupted: 意外中断
  pruned: 已提前停止
  deleted: 已删除
  unreadable: 无法读取

phases:
  starting: 正在启动
  waiting: 正在等待设备
  endpoint_pause: 端点繁忙，正在等待
  downloading: 正在下载模型
  tokenizing: 正在对数据分词
  uploading: 正在上传到 SageMaker
  on_sagemaker: 正在 SageMaker 上运行，结束后显示曲线
  fetching: 正在从 SageMaker 取回任务
  loading: 正在加载模型
  checking: 正在检查快速路径
  compiling: 正在编译
  capturing: 正在捕获 CUDA 图
  trying: 正在试跑最大的微批次
  training: 正在训练
  validating: 正在验证
  saving: 正在保存
  measuring: 正在记录训练后模型的 logits
  merging: 正在合并适配器
  writing: 正在写入文件
  reloading: 正在从磁盘重新加载
  verifying: 正在比对 logits
  quantizing: 正在量化
  asking_llama: 正在向 llama.cpp 提问
  pushing: 正在推送到 Hub
  examining: 正在检查本机
  answering_base: 正在向基座模型提问
  answering_tuned: 正在向微调模型提问
  answering_model: 正在向模型提问
  answering_against: 正在向对比模型提问
  answering_commonest: 正在查找最常见的回答
  answering_tfidf: 正在训练 TF-IDF 基线
  answering_few_shot: 正在带示例向基座模型提问
  answering_embeddings: 正在用基座模型计算嵌入
  scoring: 正在评分
  checking_judge: 正在检验裁判模型
  judging: 正在向裁判模型提问
  reading_file: 正在读取文件
  predicting: 正在预测
  writing_file: 正在写入文件
  reading_data: 正在读取数据
  synthesizing: 正在生成数据行
  writing_rows: 正在写入数据行
  reading_labels: 正在读取标签
  embedding: 正在计算文本嵌入
  cross_validating: 正在交叉验证
  writing_suspects: 正在写入列表

status:
  counted: "{phase} {share:.0%}"
  stopping: "{phase}，随后停止"
  step: 第 {step:,} 步，共 {total:,} 步
  left: 剩余 {time}
  behind_run: 正在等待 {run} 完成
  placed: "{activity}，排在队列第 {place} 位"
  in_queue: 正在等待设备，排在队列第 {place} 位
  behind: 正在等待 {jobs} 结束，排在队列第 {place} 位
  for_account: 正在等待 {name} 的账户启动它，排在队列第 {place} 位
  job_of: "{name}（{kind}）"
  in_slurm: 正在 Slurm 队列中等待，作业号 {job}
  of_rank: Rank {rank}：{cause}

chart:
  step: 步数
  loss: 训练
  smoothed: 平滑
  eval_loss: 验证
  eval_exact_match: 完全匹配
  eval_json_valid: 合法 JSON
  eval_rouge_l: ROUGE-L
  eval_bleu: BLEU
  eval_ended: 以 EOS 结束
  learning_rate: 学习率
  grad_norm: 梯度范数
  log_scale: 对数坐标
  reset_zoom: 重置缩放
  hint: 拖动可缩放，点击可查看该步的数据行
  overlay_hint: 圆点为验证，细线为训练。
  from: 起始值 {value}
  at: 第 {value} 步
  empty: 完成第一步后开始绘制曲线。
  views:
    reward: 奖励
    loss: 损失
    margin: 奖励差
    accuracy: 准确率
    completion_length: 回答长度
    learning_rate: 学习率
    grad_norm: 梯度范数
    scores: 得分

auto:
  cpu: 在 CPU 上默认使用 float32。
  cpu_bf16_faster: 在此 CPU 上实测，bfloat16 比 float32 快，且损失和梯度在舍入误差内一致。
  cpu_bf16_no_faster: 在此 CPU 上实测，bfloat16 并不明显快于 float32。
  cpu_bf16_differs: 该模型在 bfloat16 下的损失和梯度与 float32 不一致。
  has_bf16: 此 GPU 支持 bfloat16 计算。
  no_bf16: 此 GPU 不支持 bfloat16。
  overflows: 模型在 float16 下会溢出。
  full_weights: 使用 16 位权重时，微小的更新会因舍入而丢失。
  small_encoder: 小型编码器训练全部权重时效果最好。
  batch_by_rows: 行数多时使用更大的批次，速度更快。
  by_rows: 行数越少，需要的训练轮数越多。
  facts_repeated: 模型要多次见到一个事实才能记住它。
  facts_kept: 验证行只问到少数事实，甚至完全没有问到，因此较早的步可能记住的事实更少。
  label_form: 训练回答就是这样写的。
  by_stage: 此阶段的常用值。
  balance: 使差回答与好回答的总权重相等。
  by_size: 适合此方法和 {millions:,.0f}M 的参数量。
  mixing: 设有权重的数据集会重复采样以满足权重，否则直接拼接。
  twice_rank: 将适配器的输出放大到 2 倍。
  curve_start: 未设置 eval_steps 时，在第一步进行验证。
  time_limit: 任务有时限，因此把时间留给训练。
  eval_cost: 使验证耗时约占任务总时长的十分之一。
  by_steps: 适合共 {steps:,} 步的任务。
  best_kept: 未设置 save_steps 时保留最佳检查点；若任务会提前停止或以最佳检查点为结果，则始终保留。
  best_not_kept: keep_best_checkpoint 已关闭，因此以最后一步为结果。
  checkpoint_size: 适配器很小，完整模型则很大。
  by_memory: 可用 {free:.1f} GiB，预计峰值为 {peak:.1f} GiB；最长的样本有 {longest:,} 个 token。
  compiled_no_faster: 目前只确认编译在 CUDA GPU 上有收益。
  no_graphs_here: CUDA 图需要支持 FlashAttention 的 GPU（Ampere 及更新架构）。
  by_duration: 粗略估计，不编译时任务约需 {minutes:,.0f} 分钟。
  cutoff: 取 2048 与模型上下文长度中的较小者。
  fits_data: 根据数据而定，从 2048 起，以模型上下文长度和本机内存允许的范围为限。
  block: 设置了 cutoff_len 时取该值；否则打包时为 2048，不打包时为 4096，且不超过最大序列长度。
  shared_system: 所有训练对话都使用此系统提示词。
  has_reasoning: "部分训练回答带有推理过程。"
  no_reasoning: "训练回答均不带推理过程。"
  parallel_calls: "部分回答同时调用多个工具，而对话模板只支持一次调用。"
  context_suffices: 数据未超出模型自身的上下文长度，因此不做扩展。
  validation: 取样本的 5%，最少 8 条，最多 200 条；样本不足 40 条或设有 eval_dataset 时不留出。

values:
  empty: "空"
  no_response: "无响应"
  tokenizer_type: "{type} 分词器"
  pre_tokenizer: "此分词器的预分词方式"
  with_rope: "使用 {rope} RoPE 的 {model}"
  with_setting: "{key} 为此值的 {model}"
  teacher_not_fast: 其教师模型未通过自检：{reason}
  own_logit_scale: 它以特有的方式缩放 logits
  not_finite_on_fast_path: 其损失或梯度不是有限值
  needs_cuda: 需要 CUDA GPU
  not_with: 无法与 {name} 同时使用
  waits_for_gpu: 模型在一次计算中途会等待 GPU
  weights_moved: 捕获之后权重在内存中的位置已改变
  replay_differs: 重放与 eager 步的损失相差 {loss}，梯度相差 {gradient}
  attends_by_sequence: 在此 GPU 或此精度下，其注意力只能逐个样本计算

reasons:
  row: '{file} 第 {rows} 行'
  rows: '{file} 第 {rows} 行'
  counted_one: "{where}：{reason}（1 行）"
  counted: "{where}：{reason}（{count} 行）"
  or_alike: "{reason}，或类似情况"
  too_many_cells: '单元格比表头多；含有分隔符的单元格需要加引号'
  failed_formula: '单元格显示错误 {error}'
  bad_json: '该行不是有效的 JSON（{reason}）'
  expected_comma: '缺少逗号或右括号'
  too_deep: '嵌套层级过深'
  too_large: '单元格超出大小限制'
  not_object: '不是 JSON 对象'
  page_scanned: 该页是扫描件或图片，没有可读取的文本
  page_garbled: 该页的字体未指明字形对应的字符
  page_damaged: 该页已损坏
  document_scanned: 文件是扫描件，没有可读取的文本
  document_garbled: 文件的字体未指明字形对应的字符
  document_locked: 文件受密码保护
  document_old_word: 文件是 Word 的旧格式 .doc
  document_empty: 文件中没有文本
  document_too_large: 文件超出大小限制
  document_damaged: 文件已损坏，或内容与扩展名不符
  no_answer: '回答为空'
  no_prompt: '提示词为空'
  blank_row: 该行为空，或不是数据行
  characters_destroyed: 此模型的分词器无法表示这些字符：{characters}
  late_column: '含有列 {column}，而数据流的前 {rows} 行没有该列'
  no_marker: '文本中没有回答标记'
  late_system: '系统消息出现在第一轮之后'
  not_messages: '对话不是消息列表'
  bad_history: '历史记录不是问答对的列表'
  unknown_speaker: '角色“{speaker}”不是 system、user、assistant 或 tool'
  bad_tools: '工具不是由带名称的 JSON 对象组成的列表'
  bad_call: '工具调用不是含名称和参数的 JSON 对象'
  result_without_call: '工具结果紧跟在用户消息之后，前面没有调用'
  bad_weight: '消息的权重不是大于等于 0 的数'
  weights_differ: '连续两个回答的权重不同'
  wrong_type: 列 {column} 不是 column_types 为其指定的 {type} 类型
  marked_bad: '回答被标记为差'
  bad_verdict: '标签既不是 true 也不是 false'
  bad_ids: 'input_ids 不是整数列表'
  bad_labels: 'labels 或 attention_mask 与 input_ids 没有逐个对应'
  foreign_ids: '含有超出该模型词表（大小 {size}）的 token ID'
  not_text: '应为文本的位置是列表、对象或二进制数据'
  unknown_part: 含有“{type}”类型的内容片段，无法用于训练
  misplaced_part: 角色为 {role} 的消息含有 {type} 片段
  part_not_text: 只能是文本的位置出现了“{type}”类型的片段
  no_preference: 不是恰好一个优选回答加一个其他回答
  no_branch: current_node 没有指向消息的任何分支
  not_annotated: 该标注任务没有标注，或已被跳过
  annotations_differ: 该标注任务的各标注不一致，既无多数意见，也无标准答案（ground truth）
  unknown_annotation: 含有“{type}”类型的标注，它不是文本
  shortened: Hub 的数据查看器截断了某个单元格；请直接指定数据集本身
  not_only_text: '含有视频、音频或附件'
  model_sees_nothing: '含有图片，而该模型只接受文本'
  image_online: 含有图片，而这里的 GRPO、RLOO 和蒸馏不接受图片
  image_missing: '找不到图片 {image}'
  bad_image: '图片 {image} 无法按 PNG、JPEG、WebP、GIF、BMP 或 TIFF 读取'
  image_too_large: 图片 {image} 超过 {pixels} 像素，或单边超过 {side} 像素；请将其缩小
  image_shape: 模型的处理器不接受 {width} × {height} 像素的图片 {image}；请裁剪或填充，使其更接近正方形
  image_address: '图片是网址，不会自动获取；请先下载'
  image_outside: '图片文件不在数据所在文件夹或 dataset_dir 内'
  image_count: '文本标记了 {marks} 张图片，实际有 {images} 张'
  image_in_answer: '回答中含有图片'
  prompts_differ: '优选回答和落选回答对应的提示词不同'
  same_answers: '优选回答和落选回答相同'
  no_number: '回答中没有 final_number 奖励所需的数字'
  half_character: '文本含有不完整的字符，例如被截断的表情符号'
  template_refuses: '对话模板拒绝了它（{reason}）'
  template_inconsistent: "对话模板对这条回答的开头写法与其生成提示不一致；请将 chat_template 设为其他模板"
  template_drops_message: "对话模板遗漏了它的部分文本；请将 chat_template 设为其他模板"
  template_mixes_turns: "对话模板把提问或工具结果写在了生成提示之后；请将 chat_template 设为其他模板"
  template_forbids_reasoning: "它带有推理过程，而对话模板的提示没有为其留出位置；请将 enable_thinking 设为 false"
  nothing_trained: '没有任何 token 参与训练'
  too_long: '长度超过 cutoff_len（{cutoff}）'
  over_cutoff: 需要 cutoff_len 为 {length}，而当前为 {cutoff}
  beyond_cutoff: '回答从 cutoff_len（{cutoff}）之后才开始'

file_choices:
  sheet: 工作表 {sheet}
  hidden_sheet: 工作表 {sheet}（隐藏）
  header_row: 第 {row} 行是列名
  no_header: 没有表头：将各列命名为 A、B、…
  read_hidden_rows: 同时读取隐藏的行
  encoding: 按 {encoding} 读取

app:
  title: Tuneboard
  tabs:
    train: 训练
    data: 数据
    runs: 任务
    evaluate: 评估
    predict: 预测
    chat: 对话
    export: 导出
  cpu: CPU · {cores} 核 · {memory:.0f} GiB
  gpu: "{gpu} · {memory:.0f} GiB"
  offline: 面板没有响应。任务不受影响，恢复连接后本页会自动更新。
  login_ended: 登录已失效。任务不受影响，你输入的内容保留在此浏览器中。
  failed: 面板处理请求时出错，原因见其终端。
  not_done: 你的上一个操作未能生效。
  language: 语言

login:
  name: 用户名
  password: 密码
  enter: 登录
  leave: 退出登录（{name}）
  wrong: 用户名或密码错误。
  wait: 尝试次数过多，请等待 {seconds} 秒。

stages:
  sft: 回答（SFT）
  classify: 标签（分类器）
  pt: 纯文本（预训练）
  dpo: 偏好（DPO）
  kto: 好与差（KTO）
  rm: 偏好（奖励模型）
  grpo: 奖励（GRPO）
  rloo: 奖励（RLOO）
  distill: 教师模型（蒸馏）

tuners:
  lora: LoRA
  full: 全参数
  freeze: 冻结
  prompt: 软提示

families:
  decoder: 解码器
  vision: 视觉语言
  two_part: 编码器-解码器
  encoder: 编码器

train:
  drop: 拖入 CSV、Excel、JSON、PDF 或其他文件
  example: 试用示例
  data_placeholder: 输入路径，或将文件拖到下方
  start: 开始
  start_sweep: 开始 {count} 次试验
  start_note: 关闭本页后，任务仍会继续。
  plan:
    under_a_minute: 不到 1 分钟
    about: 约 {time}
    between: "{low} 至 {time}"
    minutes: "{count} 分钟"
    hours: "{count} 小时"
    days: "{count} 天"
    bases:
      same_model: 根据此模型以往在本机上的训练速度估算。
      other_models: 根据其他模型在本机上的速度估算，不含下载时间。
      hardware: 根据本机硬件粗略估算，不含下载时间。训练过一次后改用实测速度。
    steps: "{count:,} 步"
    about_steps: 约 {count:,} 步
    each_trial: 按每次试验计
    rate: 学习率 {rate:g}
    memory: "{peak:.1f} / {available:.0f} GiB"
  auto:
    start: 自动选优
    help: 在时限内尝试合适的模型和设置，并与简单的基线一起排名。你已设置的选项保持不变。
    limit: 寻找最佳模型的时限
    within: 限时 {time}
  task:
    kinds:
      labels: "{labels:,} 个标签，{rows} 行。"
      multi_label: "{labels:,} 个标签（每行可有多个），{rows} 行。"
      json: JSON 回答，{rows} 行。
      tool_calls: 工具调用，{rows} 行。
      free_text: 自由文本回答，{rows} 行。
      preferences: 优选和落选回答，{rows} 行。
      good_bad: 好回答和差回答，{rows} 行。
      plain_text: 纯文本，{rows} 行。
    multilingual: 这些文本需要多语言模型。
    fitted: 已据此选好模型和训练阶段。
    offers:
      classifier: 分类器学习标签更快，效果通常也更好。
      stage: 另一个训练阶段更适合此数据。
      model: 另一个模型更适合此数据。
    use: 使用 {choice}
    use_classifier: 用 {choice} 分类
  at_hand:
    title: 常用选项
    quantization_bit: QLoRA
    "off": 关闭
    bits: "{count} 位"
  more: 更多选项
  find: 查找选项
  not_found: 没有匹配的选项。
  none: 无
  verdict:
    title: 模型将学习的内容
    empty: 拖入包含提示词和回答的文件，或试用示例。第一行数据会显示在这里。
    unread: 数据可以读取后，第一行会显示在这里。
    rows: "{rows:,} 行"
    one_row: 1 行
    many_rows: 至少 {rows:,} 行
    more_files: 另有 {count} 个
    one_more_turn: 另有 1 条消息
    more_turns: 另有 {count} 条消息
    roles:
      system: 系统
      user: 提示词
      assistant: 回答
      chosen: 优选
      rejected: 落选
      good: 好
      bad: 差
      reference: 参考答案
      tool: 工具
      text: 文本
      label: 标签
    more_labels: 另有 {count:,} 个标签，各有 {fewest:,} 至 {most:,} 行
    more_even_labels: 另有 {count:,} 个标签，各有 {most:,} 行
    remote: Hub 上的数据集会在检查或训练时读取。
    tokens: "{count:,} 个 token ID"
    audit: 到“数据”页检查所有行
  memory:
    ram: 内存
    gpu: 显存
    needs: 约 {peak:.1f} / {available:.1f} GiB
    basis: 按样本最长约 {longest:,} 个 token 估算。
    checkpointed: 按样本最长约 {longest:,} 个 token、{layers} 层中有 {count} 层启用梯度检查点估算。
    too_much: 很可能放不下。
    remedies: 采用以下任一方案即可：
    smaller: 请选择更小的模型。
  yaml: config.yaml
  yaml_note: 可在此编辑，也可用 tuneboard train 运行。
  load: 加载 YAML
  save: 保存 YAML
  suggested: 推荐模型
  models:
    placeholder: 搜索模型，或输入路径
    downloaded: 已下载
    encoder: 编码器
    multilingual_encoder: 多语言编码器
    encoder_basis: 编码器学习标签比对话模型更快。非英语文本请选多语言编码器。
    gated: 需申请访问
    private: 私有
    size_unknown: 大小未知
    basis: 大小以参数量计。是否装得下按本机上的 LoRA 估算。
    none: 没有可在此训练的匹配模型。
    fit:
      fits: 装得下
      slow: 装得下，CPU 上较慢
      qlora: 仅 QLoRA 装得下
      too_large: 太大
    hub:
      pending: 正在搜索 Hugging Face Hub…
      local: 这可能是路径、运行或密钥，因此不会在 Hub 上搜索。
      offline: 已设置 HF_HUB_OFFLINE，只能训练已下载的模型。
      rate_limited: Hub 的搜索请求过多。请几分钟后再试，或输入完整的 ID。
      unreachable: 无法搜索 Hub。仍可输入完整的 ID。
  replaced: 配置已被替换。
  step_back: 还原之前的配置
  messages:
    offline: 面板没有响应，暂时无法开始。恢复连接前，此标签页会保留你的配置。
    login_ended: 登录已失效，无法开始。此标签页会保留你的配置。
    failed: 面板处理此请求时出错，原因见其终端。此标签页会保留你的配置。
    waiting: 面板尚未响应。收到响应后会立即打开任务。
    one_file: 请一次拖入一个文件。多个文件或文件夹可以压缩成一个 zip 文件。
    not_uploaded: 文件未能上传。请在面板恢复响应后重新拖入。
    not_a_config: 该文件太大，不可能是配置文件。
  search:
    at_top: “{label}”位于表单顶部。
    applies_when: “{label}”的适用条件：{conditions}。
    has_value: “{label}”为 {values}
    lacks_value: “{label}”不为 {value}
    is_empty: “{label}”为空
    is_on: “{label}”已开启
    is_off: “{label}”已关闭
    has_experts: 模型为混合专家模型
    takes_images: 模型支持图像输入

cures:
  titles:
    control_codes: 控制字符
    label_spellings: 标签写法
    too_long: 超长的行
    dropped: 已丢弃的行
    blank_labels: 没有标签的行
    overlap: 与测试数据重叠
    near_overlap: 与测试数据近似重复
    conflicts: 回答冲突
    ties: 平票的回答
    duplicates: 重复
    near_duplicates: 近似重复
  one:
    duplicates: 排除 1 个重复行
    near_duplicates: 排除 1 个近似重复行
    conflicts: 排除 1 行少数回答
    ties: 排除 1 个平票行
    overlap: 从训练中排除 1 行
    near_overlap: 从训练中排除 1 行
    dropped: 排除 1 个已丢弃的行
    too_long: 排除 1 个超长行
    blank_labels: 排除 1 个无标签行
    label_spellings: 统一 1 行的标签写法
    control_codes: 清除 1 行中的控制字符
  several:
    duplicates: "排除 {count} 个重复行"
    near_duplicates: "排除 {count} 个近似重复行"
    conflicts: "排除 {count} 行少数回答"
    ties: "排除全部 {count} 个平票行"
    overlap: "从训练中排除 {count} 行"
    near_overlap: "从训练中排除 {count} 行"
    dropped: "排除 {count} 个已丢弃的行"
    too_long: "排除 {count} 个超长行"
    blank_labels: "排除 {count} 个无标签行"
    label_spellings: "统一 {count} 行的标签写法"
    control_codes: "清除 {count} 行中的控制字符"
  set_option: "将 {option} 设为 {value}"
  notes:
    duplicates: 每组保留一行。如果有意加大其权重，请全部保留。
    near_duplicates: 它们只差在大小写、标点、个别错字或长文本中的几个词。每组保留一行。
    conflicts: 多数行一致时，可保留它们的回答。平票时由你决定。
    overlap: 测试数据保持不变，排除后这些提示词会计入得分。
    near_overlap: 它们会使得分虚高。测试数据保持不变。
    dropped: 请修正其中重要的行，或将它们排除。
    blank_labels: 如果它们只是尚未标注，请将其排除。
    label_spellings: 如果它们本应不同，请重命名。
    control_codes: 除非希望模型学习它们，否则请清除。
  free_text: 一条提示词有多个好回答并无害处。如果只有一个正确，请选出它。
  reasons:
    duplicates: "与 {where}重复"
    near_duplicates: "与 {where}几乎相同"
    conflicts: "保留了另一个回答，来自 {where}"
  votes_note: 请先处理回答冲突，因为重复的行也计入票数。
  stream_note: 只检查了数据流的前几行，后面可能还有更多。
  show_rows: 查看这些行
  show_rows_of: "查看 {name} 中的这些行"
  done: "已完成：{label}。"
  undo: 撤销
  file_unchanged: 这是数据的一个新版本，你的原文件没有改动。
  audit_again: 在“数据”页修正
  compare:
    open: 对比回答
    title: 哪个回答正确？
    about: 其他回答所在的行会被排除。跳过的提示词会保留全部行。
    none: 都不正确
    skip: 跳过
    open_pairs: 逐对比较
    about_pairs: "显示 {count} 对，差异已标出。"
    stays: 保留
    goes: 排除
    test_row: 测试行
    made: 模型生成
    votes: "×{count:,}"
    range: "{first:,}–{last:,}，共 {count:,} 项"
    apply: "排除 {count} 行"

data:
  empty_title: 暂无数据
  empty_text: 在“训练”页拖入文件后，本页会显示模型将从中学到什么。
  views:
    title: 数据视图
    audit: 检查
    rows: 数据行
  rows_title: 前几行
  not_used: （不使用）
  add_column: 添加列
  sheet: 工作表
  hidden_sheet: "{sheet}（隐藏）"
  header_row: 表头行
  click_header: 点击某一行，将其设为表头。
  classifier_roles:
    prompt: 文本列
    response: 标签列
    query: 附加到文本
  roles:
    prompt: 提示词列
    response: 回答列
    query: 附加到提示词
    system: 系统提示词
    messages: 对话
    text: 纯文本
    chosen: 优选回答
    rejected: 落选回答
    kto_tag: 好或差
    images: 图像
  shapes:
    pair: 提示词与回答
    conversation: 对话
    preference: 偏好对
    text: 纯文本
    template: 套用模板的数据行
    tokens: token ID
  needs:
    language_modeling: 纯文本（文本文件或文本列）
    preference: 带有优选回答和落选回答的提示词
    unpaired_preference: 带有 true 或 false 标签的回答，或偏好对
    prompt_only: 提示词
    classification: 文本及其一个或多个标签
  choices:
    columns: "{shape}：{columns}"
    label_marks: 它标注回答的好与差。排除差回答。
    label_ignored: 忽略它，使用所有行。
    label_answers: 它就是回答。
    add_to_prompt: 将其加入提示词。
    hold_out: "留出 {count} 行真实数据"
    leave_out_of_prompt: 不加入。
    train: 用于训练
    validation: 用于验证
    test: 留作测试
    ignore: 不使用
    use_file: 使用 {file}
  unused: 未使用：{columns}
  from_platform: "{shape}（{platform}）"
  read_as: "{shape}，取自 {columns}。"
  to_start: 返回“训练”页开始
  to_options: 修改选项
  validation_file: 用于验证
  more_files: 另有 {count:,} 个文件
  ready: 可以训练
  refused: 无法用于训练
  summary: 数据检查
  labels:
    shape: 文本和标签
    note: 训练行数 + 留出行数
    several: 每行可有多个
    unlabelled: 没有任何标签的行：{count:,}
  measures:
    labels: 标签
    rows: 读取行数
    examples: 保留
    dropped: 丢弃
    truncated: 被截断的回答
    trained: 参与训练的 token
  held_out: "{count:,} 条用于验证"
  of_tokens: 共 {tokens:,} 个
  clean: 未发现重复、近似重复、冲突、被截断的回答或不可用的行。
  download: 下载被丢弃的行
  show_row: 查看第 {row} 行
  lengths: 长度（token 数）
  length_facts: 中位数 {median:,}，最长 {longest:,}。有 {over_cutoff:,} 条超过最大序列长度 {cutoff:,}。
  cutoff: 截断长度 {cutoff:,}
  bin: "{low:,} 至 {high:,} 个 token：{count:,} 条"
  example: 模型看到的内容
  example_number: 样本
  previous: 上一个
  next: 下一个
  source: "{file}，第 {row:,} 行 · {tokens:,} 个 token，其中 {trained:,} 个参与训练"
  image_tokens: "[{count:,} 个图像 token]"
  several: 此样本会拆成 {count} 个序列训练。
  legend:
    context: 上下文
    trained: 参与训练
    special: 特殊 token
    weighted: 其他权重
  weight: 权重 {weight:g}

rows:
  search: 搜索数据行
  reading: 正在读取数据行…
  none: 没有符合条件的行。
  dataset: 数据集
  filter: 显示哪些行
  filters:
    all: 所有行
    changed: 已修改
    left_out: 已排除
    dropped: 已丢弃
    made: 模型生成
  label: 标签
  all_labels: 所有标签
  show_all: 显示所有行
  row: 行
  range: "{first:,}–{last:,}，共 {count:,} 行"
  keys: ↑ ↓ 移动 · Enter 编辑 · Delete 排除
  add: 添加一行
  leave_out: 排除
  put_back: 放回
  leave_out_all: 排除这些行
  put_back_all: 放回这些行
  states:
    corrected: 已修正
    added: 已添加
    left_out: 已排除
    dropped: 已丢弃
    made: "由 {teacher} 生成"
  history: 修改记录
  undo: 撤销
  redo: 重做
  done:
    undo: 已撤销。
    redo: 已重做。
  changes:
    correct: "已修正第 {row} 行：{columns}"
    add: 已添加一行
    leave_out: "已排除第 {row} 行"
    put_back: "已放回第 {row} 行"
    revert: "已还原第 {row} 行"
    leave_out_all: "已排除 {count} 行"
    put_back_all: "已放回 {count} 行"
    forget: "已放弃 {count} 处不再适用的修改"
    edits: "{count:,} 处修改"
    take_over: "先前上传的文件中修改过 {count} 行，已沿用 {found} 行"
  earlier: "正在使用：{version}。"
  earlier_note: 只能编辑最新版本。请在上方选择它，或撤销此后的修改。
  restore: 从此版本继续
  forget: 放弃这些修改
  take_over: 沿用这些修改
  form:
    title: "第 {row} 行"
    new: 新数据行
    save: 保存
    cancel: 取消
    keys: Ctrl+Enter 保存
    revert: 还原为原始内容
    speaker: 角色
    message: 消息
    more: 该消息的其他键（JSON 格式）
    add_turn: 添加消息
    remove_turn: 移除此消息
    no_label: （无标签）
    add_label: 添加标签…
    new_label: 或输入新标签
    fixed: 内容过大，无法在此编辑，将保持原样。

versions:
  original: 原始版本
  number: "版本 {number}"
  unsaved: 已编辑
  latest: "{version}（最新）"
  choose: "要使用的 {name} 版本"
  in_use: "{name}：{version}。"
  counts:
    corrected: "修正 {count:,} 行"
    left_out: "排除 {count:,} 行"
    added: "添加 {count:,} 行"
  use_latest: 使用最新版本
  earlier_upload: "你编辑过先前上传的 {name}，本次上传的文件不含那些修改。"
  open_rows: 在“数据行”中沿用
  review: 查看修改
  download: 下载
  delete: 删除所有修改和版本
  confirm_delete: 要为所有用户删除此数据的全部修改和版本吗？原始版本会保留。此操作无法撤销。
  unmatched: "{name} 在编辑后发生了变化。有 {count:,} 处修改找不到对应的行，因此未应用。"

runs:
  empty_title: 暂无任务
  empty_text: 在“训练”页选择模型和数据，然后点击“开始”。
  go_train: 前往“训练”页
  missing: 工作区中没有此任务，可能已被删除。
  columns:
    name: 任务
    state: 状态
    steps: 步数
    validation: 验证
    model: 模型
    user: 发起人
    disk: 磁盘
  about: "{model} · {stage} · {method} · {data}"
  started_from: 接续 {name}
  measures:
    loss: 损失
    eval_loss: 验证损失
    best_eval_loss: 最佳验证损失
    reward: 奖励
    eval_reward: 验证奖励
    validation: 验证{metric}
    throughput: 每秒 token 数
    ram: 内存
    vram_reserved: 显存
    elapsed_time: 已用时间
  gib: "{value:.1f} GiB"
  progress: 进度
  show_log: 查看日志
  actions:
    abort: 中止
    kill: 强制停止
    save: 立即保存
    sooner: 前移
    later: 后移
    cancel: 取消
    resume: 恢复
    evaluate: 评估
    predict: 预测
    chat: 对话
    export: 导出
    clone: 克隆
    further: 追加训练
    fix: 克隆并修正
    delete: 删除
  confirm_delete: 要删除 {name} 及其模型、检查点和 {path} 中的其他所有内容吗？它的上传文件、检查结果和缓存数据若未被别处使用，也会一并删除。你自己的文件会保留。此操作无法撤销。
  saved: 已在第 {step:,} 步保存 ·
  summary:
    title: 摘要
    memory: 内存峰值
    peak: "{peak_ram:.1f} GiB"
    peak_gpu: 显存 {vram_reserved:.1f} GiB，内存 {peak_ram:.1f} GiB
    times: 耗时
    seconds: 训练 {train}，加载模型 {load:.1f} 秒，自点击“开始”起共 {whole}
    checkpoints: 检查点
    last: 最新的是 {last_checkpoint}。
    none: 已被移除。
    last_and_best: 最新的是 {last_checkpoint}，最佳的是 {best_checkpoint}。
    parameters: 参数量
    trained: 共 {parameters:,} 个，训练了 {trainable_parameters:,} 个（{share:.2%}）
    data: 数据
    examples: 训练 {training:,} 条样本，留出 {validation:,} 条；长度为 {min:,.0f} 至 {max:,.0f} 个 token，平均 {mean:,.0f} 个
  resumes_from: 点击“恢复”将从第 {step:,} 步继续。
  resumes_anew: 没有检查点，点击“恢复”将从头开始。
  log: 日志
  details: 为此任务选定的设置
  folder: 文件夹
  execution: 计算方式
  passes: '每个微批次最多 {pass_tokens:,} 个 token；启用梯度检查点的层数：{checkpointed_layers}。'
  paths:
    fast: 快速路径
    stock: 标准路径
  best: 最佳验证损失：{loss:.3f}（第 {step:,} 步）。
  best_reward: 最佳验证奖励：{reward:.3f}（第 {step:,} 步）。
  rollouts: 第 {step:,} 步采样的回答
  answer: 回答
  chosen: 其模型取自第 {step:,} 步的检查点。
  ended_with: 结果取自第 {step:,} 步的检查点。
  stopped_by: 因规则 {rule} 而停止。
  rule_fired: "{actions}；第 {first_step:,} 至 {last_step:,} 步间触发 {times:,} 次"
  samples: 回答示例
  sample_step: 第 {step:,} 步
  rows_of_step: 第 {last:,} 步的数据行
  rows_of_steps: 第 {first:,} 至 {last:,} 步的数据行
  more_rows: 另有 {count:,} 行
  no_rows: 未记录这一步的数据行。
  close: 关闭
  search: 搜索名称、模型、备注
  no_match: 没有匹配的任务。
  started_by: 由 {name} 发起
  name: 名称
  notes: 备注
  notes_hint: 做了哪些尝试，有什么发现
  notes_state:
    saving: 正在保存…
    saved: 已保存
    unsaved: 尚未保存。文本保留在此浏览器中。
  notes_stranded: 以下备注未保存：
  notes_discard: 丢弃
  disk: 占用磁盘 {size}，检查点 {count} 个。
  prune: 移除多余检查点（{count:,} 个，{size}）
  confirm_prune: 要移除多余的检查点（{count:,} 个，{size}）吗？结果、最佳检查点和“恢复”所需的检查点会保留。
  open_title: 打开迁移包或文件夹
  open: 打开
  foreign: 读取自 {path}，该文件夹不会被改动。
  confirm_forget: 要从列表中移除此任务及其评估吗？{path} 将保持原样。

compare:
  title: 对比 {count} 个任务
  tick: 对比 {name}
  tick_more: 再勾选一个任务即可对比。
  scores: 得分
  evaluated: 评估：{measure}
  verdict: 结论
  not_evaluated: 评估这些任务后，可在此查看其回答的得分。
  unfair: 这些任务评分所用的数据行或 token 不同，数值不能直接比较。
  differences: 有差异的选项
  alike: 所有选项都相同。
  trial: 超参搜索的第 {number} 次试验
  finished: 已完成的试验：{done} / {count}
  in_state: "{state}：{count}"
  go_on_next: 用剩余的最佳试验继续
  evaluate_next: 评估剩余的最佳试验
  on_shared_rows: 各次评估所用的数据行不同，因此这里只按它们共有的 {count:,} 行为回答评分。
  losses_differ: 验证得分和损失是在不同的数据行或 token 上计算的，请按其他得分比较。
  leaderboard: 排行榜
  go_on: 用最佳试验继续
  evaluate: 评估最佳试验
  confirm_delete: 要删除超参搜索 {name} 及其除最佳试验外的所有试验吗？它们的上传文件、检查结果和缓存数据若未被别处使用，也会一并删除。你自己的文件会保留。此操作无法撤销。

auto_sweep:
  title: 自动选优
  task: "{kind}。{train:,} 行用于训练，{validation:,} 行用于选出最佳模型，{test:,} 行用于测试。"
  kinds:
    labels: 单标签分类，共 {labels} 个标签
    multi_label: 多标签分类，共 {labels} 个标签
    json: JSON 回答
    tool_calls: 工具调用
    free_text: 自由文本
    preferences: 偏好
    good_bad: 好回答和差回答
    plain_text: 纯文本
  time: "{spent:.1f} / {limit:g} 分钟"
  started: 自动选优 {name}：限时 {limit:g} 分钟。
  trial: 试验 {number}，{model}：{state} {score}
  testing: 正在测试最佳模型，并与基线对比。
  planning: 最后会用所有试验都未见过的数据行测试最佳模型，并与基线对比。
  columns:
    model: 模型
    speed: 每秒行数
    size: 参数量
    time: 训练用时
  measures:
    eval_accuracy: 验证准确率
    eval_macro_f1: 验证 Macro-F1
    eval_micro_f1: 验证 Micro-F1
    eval_field_f1: 验证字段 F1
    eval_call_f1: 验证调用 F1
    eval_exact_match: 验证完全匹配
    eval_rouge_l: 验证 ROUGE-L
    eval_bits_per_byte: 验证每字节比特数
    eval_loss: 验证损失
    eval_margin: 验证奖励差
    eval_reward: 验证奖励
  refit: 加入验证数据，重做试验 {number}
  shortened: "{share:.0%} 的步数"
  number: 试验 {number}
  prior_decided: "{rows} 行验证数据不足以区分这些得分，因此通常表现更好的模型胜出。"
  refit_wins: 最佳模型也用验证数据训练过。括号内的得分来自它所重做的那次试验。
  short_test: 由于时间不足，测试略去了较慢的基线，也可能略去了部分数据行。评估最佳模型可得到完整结果。
  untested: 最佳模型尚未测试。请恢复运行，或评估它。
  test: 最佳模型在 {rows:,} 行测试数据上的结果：{measure}
  interval: 95% 置信区间
  details: 查看测试
  winner: 最佳模型是 {name}。下一步：tuneboard predict {name} FILE --to OUT，或 tuneboard export {name} --to DIR
  untested_winner: 目前的最佳模型是 {name}。如需测试：tuneboard evaluate {name}

damage:
  missing: 不存在
  empty: 为空
  cut_short: 不完整
  not_json: 不是 JSON
  not_a_record: 不是 Tuneboard 的记录文件
  wrong_values: 中以下各项的值有误或缺失：{keys}
  unreadable: 无法读取：{reason}
  label: 已修复

subject:
  run: 任务
  run_or_model: 任务或任意模型
  against: 对比对象
  against_base: 其基座模型
  against_nothing: 不对比
  against_step: 其第 {step:,} 步的检查点
  checkpoint: 权重
  final: 最终结果
  final_best: 最终结果（第 {step:,} 步，最佳）
  step: 第 {step:,} 步的检查点
  best_step: 第 {step:,} 步的检查点（验证最佳）

advice:
  training: 训练{metric}
  validation: 验证{metric}
  max_steps: "{count} 步"
  num_train_epochs: "{count} 轮"
  actions:
    use_best: 使用最佳检查点
    retry: 降低学习率重试
    train_longer: 延长训练
  followed: 打开 {name}

best:
  is_result: 结果取自第 {step:,} 步的检查点，其验证{metric}为 {value}，而第 {last_step:,} 步为 {last_value}。
  is_noise: 结果取自最后一步。第 {step:,} 步的验证{metric}更好（{value} 对 {last_value}），但差距未超出随机波动。
  metrics:
    eval_loss: 损失
    eval_answer_accuracy: 准确率
    eval_accuracy: 准确率
    eval_micro_f1: Micro-F1
    eval_reward: 奖励

evaluate:
  more_rows: "如需更多数据行，请用另一个带答案的文件评估；或调大 val_size 重新训练，以留出更多行。"
  choose_file: "选择文件"
  about: 用训练时未见过的数据行，将模型与其他方案对比。
  start: 评估
  drop: 使用其他文件
  idle_title: 尚未评估
  idle_text: 结论、得分和每条回答都会显示在这里。
  earlier: 其他评估
  held_out: 留出数据
  answers_in: 答案在 {column} 列。
  no_answers: 没有答案，不评分。
  show: 显示
  scores: 全部得分
  scores_note: 括号内为 95% 置信区间。回答的上限为 {tokens:,} 个 token。
  interval: "{value}（{low} 至 {high}）"
  range: "{low} 至 {high}"
  points: "{value} 个百分点"
  interval_note: 括号内为 95% 置信区间。
  against: 与 {name} 对比
  against_both: 其基座模型和基线
  baselines: 基线
  turns: 这 {rows:,} 行是 {conversations:,} 段对话中助手的各轮回答。置信区间按对话计算。
  constrained: “预测”会将每条回答约束为任务的格式，其中 {count:,} 条因此改变。此时{measure}为 {value}。
  held:
    title: 按“预测”的方式回答
    text: “预测”会将每条回答约束为任务的标签或 JSON Schema，“对话”和导出的模型则不会。因此改变的回答：{count:,} 条。
  precision: 精确率
  recall: 召回率
  never_expected: 参考答案中没有；给出 {count:,} 次
  labels:
    title: 各标签得分
    text: 得分最低的排在最前。精确率是给出该标签时正确的比例，召回率是属于该标签的行中被找出的比例。
    name: 标签
    support: 行数
  fields:
    title: 各字段得分
    text: 得分最低的排在最前。值必须完全正确。null、空文本和缺失的字段都算作没有值。
    name: 字段
    support: 值的个数
  tools:
    title: 工具调用
    text: 工具及其全部参数都正确，调用才算正确。并行调用的顺序不限。
    name: 工具
    support: 调用次数
    outcomes:
      expected: 应调用
      right: 正确
      wrong_arguments: 参数错误
      wrong_tool: 工具错误
      missed: 遗漏
      needless: 多余
  matrix:
    title: 混淆矩阵
    text: 每行是一个参考答案，每列是一个回答。点击数字可查看对应的数据行。
    part: 最易混淆的 {count:,} 个
    whole: 全部 {count:,} 个
    others: 其他标签
    not_a_label: 非标签
  cell: "{label} → {answer}"
  all_rows: 显示所有行
  beside: 用于对比的回答
  changes_from: 对比对象：{name}
  source_turn: "{file}，第 {row} 行，第 {turn} 轮"
  wrong: 错误
  confidence: 置信度 {confidence:.1%}
  predicted: “预测”给出：{answer}
  confusions: 最常见的混淆
  times: 次数
  answers: 回答
  prompt: 提示词
  reference: 参考答案
  source: "{file}，第 {row} 行"
  loss: 损失 {loss:.3g}
  reward: 奖励 {reward:.3g}
  rejected: 落选：{answer}
  liking: · 优选 {right:.3g}，落选 {wrong:.3g}
  cut: （已截断）
  stopped_early: （已不可能匹配，提前停止）
  no_rows: 没有符合条件的行。
  page: 第 {first:,} 至 {last:,} 行，共 {count:,} 行
  changes:
    all: 全部
    wrong: 错误
    improved: 变好
    regressed: 变差
    win: 胜
    tie: 平
    loss: 负
    inconsistent: 换序后不一致
    unjudged: 未评判
    same: 不变
  overlap_changes:
    improved: 用词更接近
    regressed: 用词更偏离
  models:
    base: 基座模型
    tuned: 微调模型
    model: 模型
    difference: 差值
  measures:
    loss: 损失
    perplexity: 困惑度
    token_accuracy: Token 准确率
    exact_match: 完全匹配
    json_valid: 合法 JSON
    accuracy: 准确率
    macro_f1: Macro-F1
    micro_f1: Micro-F1
    exact_set: 标签集完全匹配
    field_f1: 字段 F1
    call_f1: 调用 F1
    right_tool: 工具正确率
    right_arguments: 工具和参数正确率
    missed_calls: 遗漏的调用
    needless_calls: 多余的调用
    confidence: 平均置信度
    calibration_error: 校准误差
    rouge_1: ROUGE-1
    rouge_2: ROUGE-2
    rouge_l: ROUGE-L
    recalled: 事实答出率
    bleu: BLEU
    ended: 以 EOS 结束
    general_loss: 通用文本损失
    margin: 奖励差
    preferred: 偏好准确率
    reward: 奖励
    reverse_kl: 与教师模型的反向 KL
    forward_kl: 与教师模型的前向 KL
    teacher_agreement: 与教师模型的首选 token 一致率
    judge_wins: 裁判判胜的比例

judge:
  title: "裁判模型：{name}"
  score: "在 {rows:,} 行上与{rival}对比，{wins:,} 胜、{ties:,} 平、{losses:,} 负。平局按半胜计，胜率为 {value:.1%}，95% 置信区间为 {low:.1%} 至 {high:.1%}。"
  rows_needed: "要区分 {rate:.0%} 的胜率与 50%，约需 {rows:,} 行。"
  without: 按其他指标：
  does_not_decide: 这些回答本身有精确的指标，结论以该指标为准。
  no_verdict:
    inconsistent:
      title: 无法得出结论：裁判模型前后不一致。
      text: "交换两个回答的位置后，它在 {agreement_rows:,} 行中有 {agreement_value:.0%} 仍选同一个回答，而得出结论需要达到三分之二。请换用更强的裁判模型，或更明确的评判标准。"
    too_few:
      title: 无法得出结论：行数太少，不足以证实裁判模型前后一致。
      text: "它只在 {agreement_rows:,} 行上判出了胜负。行数这么少，一致可能只是巧合。请评判更多行。"
    only_ties:
      title: 无法得出结论：裁判模型把每一行都判为平局。
      text: 不读内容的裁判也会如此，因此这不能说明两个模型水平相当。
    failed_probe:
      title: 无法得出结论：裁判模型分不清正确回答与无关回答。
      text: "在 {probe_rows} 次测试中，它只有 {probe_right} 次选了该提示词的参考答案，而非其他行的。请换用更强的裁判模型，并确认评判标准要求回答切题。"
    incomplete:
      title: 无法得出结论：未能评判的行太多。
      text: 交给裁判模型的行中，超过五分之一没有结果，而它们可能正是某个模型会输的行。
    over_cap:
      title: 无法得出结论：尚未评判任何一行就达到了 token 上限。
      text: 请调高 max_judge_tokens 后重新评估。已有的回答会被复用。
    identical:
      title: 两个模型在每一行上的回答都相同。
      text: 因此裁判模型无从比较。
    failed:
      title: 无法得出结论：裁判模型运行失败。
      text: 请待其正常后重新评估。已有的回答会被复用。
    unfinished:
      title: 无法得出结论：评判未完成。
      text: 请重新评估，已有的回答会被复用。
  agreement: "自身一致率：在至少一种顺序判出胜负的 {rows:,} 行中，有 {value:.0%} 在两种顺序下选了同一个回答（95% 置信区间：{low:.0%} 至 {high:.0%}）。随机选择至多为 50%。"
  probe: "合理性检查：在 {rows} 次测试中，它有 {right} 次选了提示词的参考答案，而非更长的无关回答。"
  ties: "平局中，{identical:,} 行的回答相同，{inconsistent:,} 行换序后结果不一致。"
  passages: "结合来源段落评判的行：{count:,}。"
  tokens: "裁判模型用了 {total:,} 个 token：输入 {prompt_tokens:,}，输出 {completion_tokens:,}。"
  reused: 回答和其他得分取自先前的一次评估，其权重、数据行和选项与本次相同。
  longer: "在分出胜负的 {decided:,} 行中，较长的回答赢了 {count:,} 行。裁判模型可能在按长度评判。"
  also_is:
    teacher: 裁判模型也是此模型或其数据行的教师模型。裁判往往偏好与自己相似的回答。
    subject: 裁判模型就是被评估的模型。裁判往往偏好自己的回答。
    rival: 裁判模型就是用于对比的模型。裁判往往偏好自己的回答。
  unjudged: "未评判、不计入任何一方的行：{reasons}。"
  counted: "{reason}：{count:,}"
  notes:
    identical: 回答相同
    inconsistent: 换序后不一致
    too_long: 超出裁判模型的长度限制
    refused: 拒绝评判
    unreadable: 评判结果无法解析
    cut_off: 评判结果被截断
    failed: 请求失败
    images: 含有图片且没有参考答案
    over_cap: 超出 token 上限
    not_asked: 评判已停止
  card_default_rubric: "裁判模型为 {name}，使用 Tuneboard 的默认评判标准。"
  card_own_rubric: "裁判模型为 {name}，使用作者自定的评判标准。"
  results:
    win: 胜
    tie: 平
    loss: 负
  said: 裁判模型
  order: "A：{a}，B：{b}"
  prefers: "选择{name}"
  use: 使用裁判模型
  settings: 评判标准与 token 上限
  default_rubric: 还原为默认评判标准
  win_rate: 胜率
  self_agreement: 自身一致率
  of_rows: "共 {rows:,} 行"
  rubric: 评判标准
  offer: 自由文本的正确说法不止一种。裁判模型可以判断每行的两个回答哪个更好。
  choose: 选择裁判模型
  edit: 更改裁判模型或评判标准

verdict:
  headlines:
    beats_all: "该模型优于所有基线。"
    no_call: "该模型没有一次工具调用是正确的。"
    no_value: "该模型没有一个字段值是正确的。"
    no_label: "该模型没有找出任何标签。"
    no_fact: 该模型没有答出任何事实。
    better: 此模型优于{rival}。
    worse: 此模型不如{rival}。
    closer: 与{rival}相比，此模型的回答更接近参考答案。
    prefers: 此模型比{rival}更偏好好回答。
    nearer_teacher: "此模型比{rival}更接近其教师模型。"
    fits: 此模型对文本的预测优于{rival}。
    judged: "裁判模型认为此模型的回答优于{rival}。"
    judged_worse: "裁判模型认为此模型的回答不如{rival}。"
    mixed: 此模型自己生成的回答，得分低于{rival}。
    too_few: 行数太少，无法区分此模型与{rival}。
    as_good: 此模型与{rival}大致相当。
    same: 此模型与{rival}得分相同。
    all_wrong: 此模型一行也没有答对。
  scores: 在 {rows:,} 行上，{measure}为 {ours}，而{rival}为 {theirs}。
  difference: 差值的 95% 置信区间为 {low} 至 {high}。
  but_answers: 但就其生成的回答而言，{measure}为 {ours}，对方为 {theirs}。
  rows_needed: 要证实 {gap} 的差距，约需 {rows:,} 行。
  alone:
    title: "{measure}：{ours}。"
    text: 基于 {rows:,} 行。95% 置信区间为 {low} 至 {high}。
  all_seen:
    title: 无法得出结论，因为模型在所有这些提示词上都训练过。
    text: 它对这 {rows:,} 行的回答只能说明它记住了什么，不能说明它在新数据上的表现。请用它未见过的数据行评估。
  all_seen_by_one:
    title: 无法得出结论，因为每条提示词都被两个模型之一训练过。
    text: 它们对这 {rows:,} 行的回答只能说明它们记住了什么。请用两者都未见过的数据文件来对比。
  teacher_gone: "教师模型 {name} 已丢失或已更改，因此未衡量与它的接近程度。"
  unscored:
    title: 没有可供评分的参考答案。
    text: 这 {rows:,} 条提示词没有附带答案，请自行判断。
  titles:
    commonest: 最常见回答
    tfidf: TF-IDF
    few_shot: 少样本基座模型
    embeddings: 基座模型嵌入
  names:
    base: 基座模型
    commonest: 最常见回答
    tfidf: 基于 TF-IDF 的基线
    few_shot: 少样本基座模型
    embeddings: 基座模型嵌入
  cut_off: 它的 {rows:,} 条回答中有 {count:,} 条在 {tokens:,} 个 token 处被截断，按截断后的内容评分。
  base_stopped: 基座模型的回答过于冗长，其中 {count:,} 条在不可能匹配时即被停止。因此不报告它的 ROUGE、BLEU 和以 EOS 结束的比例。如需这些指标，请设置 max_new_tokens。
  rival_cut_off: "{rival}被截断的回答：{count:,} 条。"
  limit_too_low: 该上限低于自动值，可能拉低了得分。请调高 max_new_tokens，或将其留空。
  mostly_wrong: 它在大多数行上仍然答错。
  limits:
    recalled: 回答包含某个事实的数字和大部分用词，即算答出该事实。这可能漏掉正确的回答，也可能放过错误的回答，请抽读一些。
    nearer_teacher: 这是在教师模型自己的回答上逐 token 衡量的，不能说明这些回答是否正确。
    closer: ROUGE-L 统计回答与参考答案共有的词，不能说明回答是否真实或有用，请抽读一些。
    prefers: 这衡量的是模型如何给现成的回答排序，不能说明它自己的回答好不好，请抽读一些。
    fits: 损失衡量的是模型对参考答案的预测能力，不能说明它自己的回答是否正确。
    judged: 裁判也是模型，两种顺序下都可能判错。请抽读一些它给出的理由。
  still_rejected: 它在大多数行上仍偏好落选回答，因此它自己的回答可能还没有改善。
  only_objective: "{measure}确实从 {theirs} 改善到了 {ours}，但结论以回答为准。"
  imprecise: 仅凭 {rows:,} 行，只能确定此得分在 {low} 至 {high} 之间。有 400 行时，误差可在 5 个百分点以内。
  baseline_wins: 有基线胜过它：{rival}的{measure}为 {theirs}。
  missing:
    not_asked: "受选项 baselines 或时间限制所限，以下基线未作对比：{baselines}。"
    no_rows: 任务打包时未包含数据，或未保留训练数据行且其数据已更改或丢失，以下基线未作对比：{baselines}。
    other_task: 任务的训练数据中没有此类回答可供学习，以下基线未作对比：{baselines}。
    no_room: 标签或字段加上提示词超出了基座模型的上下文长度，以下基线未作对比：{baselines}。
    failed: 以下基线运行失败（详见作业日志），未作对比：{baselines}。
  sampled: 为控制用时，{baseline}只用了 {rows:,} 行训练数据中的 {used:,} 行。
  seen_rows: 因模型训练过其提示词而排除的行：{count:,}。
  seen_or_source_rows: "因模型训练过其提示词或由其生成的数据而排除的行：{count:,}。"
  marked_rows: "因由模型生成或标记为 train_only 而排除的行：{count:,}。"
  reworded_facts: 每个问题都换一种问法来询问训练过的事实。这检验的是模型是否掌握这些事实，不涉及文档的其余内容。
  made_rows: "其中 {count:,} 行由模型生成。得分反映的是与其教师模型的一致程度，不能说明回答是否正确。"
  moved_rows: "有 {count:,} 行已从此测试移入训练。如果它们是模型答错的行，剩下的行会比新数据更容易。"
  moved_rows_against: "有 {count:,} 行已从此测试移入训练。如果它们是某个模型答错的行，剩下的行会偏向该模型，并使两者的得分都虚高。从未用于纠正的测试文件才是公平的。"
  repeated_rows: 因重复而排除的行：{count:,}。
  selection_rows: 这组权重是按其中 {count:,} 行上的验证得分选出的，因此得分略微偏高。用新的数据行可得到无偏的结果。
  acceptance:
    some: 置信度不低于 {threshold} 的预测可免审核直接采用，准确率可达 {accuracy:.0%}。这类预测占 {share:.0%}：此处为 {rows:,} 行中的 {accepted:,} 行，其中 {accepted_accuracy:.1%} 正确。
    few_rows: "{rows:,} 行太少，无法确定能以 {accuracy:.0%} 的准确率免审核采用预测的置信度阈值。按目前的结果，约需 {rows_needed:,} 行。"
    none: 在这 {rows:,} 行上，未能证实有哪个置信度阈值足以按 {accuracy:.0%} 的准确率免审核采用预测。
  against:
    changes: 与 {name} 相比，它在 {improved:,} 行上更好，{regressed:,} 行上更差，{same:,} 行上持平。
    seen_rows: 因 {name} 训练过其提示词而排除的行：{count:,}。
    unreadable_rows: 因 {name} 无法读取而排除的行：{count:,}。
    data: 与 {name} 的数据相比：新增 {added:,} 行，删除 {removed:,} 行，{relabelled:,} 行改了回答，{unchanged:,} 行未变。
    same_data: 其数据行和回答与 {name} 的相同。
    data_unknown: 两者之一没有保留数据记录，因此无法与 {name} 的数据对比。
    no_run: "{name} 不是任务，因此其数据未知。它可能见过这些行。"
    new_labels: "{name} 从未学过的标签：{labels}。"
    gone_labels: 只有 {name} 学过的标签：{labels}。
    options: 有变化的选项：{options}。
  interval: 95% 置信区间
  field_scores:
    precision: 精确率
    recall: 召回率
    f1: F1
  and_more: "{shown}，另有 {count:,} 个"

corrections:
  hints:
    evaluate: 为答错的行选择正确答案，该行就会从此测试移入训练数据。
    predict: 确认或纠正一行，它就会加入训练数据。
  buttons:
    reference: 学习参考答案
    model: 模型是对的
    confirm: 确认
    other: 其他答案…
    save: 加入训练
    cancel: 取消
    undo: 撤销
  help:
    reference: 用此行训练，以其参考答案为答案
    model: 用此行训练，以模型的回答代替参考答案
    confirm: 用此行训练，以此预测为答案
    other: 用此行训练，以你选择或输入的内容为答案
  label: 选择或输入标签
  labels: 标签
  new_label: 新标签
  answer: 正确答案
  done: 将用于训练：
  no_label: 无标签
  new_labels: "新标签：{labels}"
  known: 训练数据中已有此行及此答案。
  waiting: "{names} 的下一版本中有 {count:,} 处纠正。"
  other_changes: "其中另有 {count:,} 处修改。"
  retrain: "用 {count:,} 处纠正重新训练"
  retrain_one: 用 1 处纠正重新训练
  retrained: "已重新训练为 {name}"
  offer: "此任务用纠正后的数据重新训练 {name}。"
  evaluate: "与 {name} 对比评估"
  change: "针对 {run} 的纠正：{answer}"
  reason: "针对 {run} 纠正"
  unfit:
    images: 新增的行无法附带图片
    prompt: 它的列无法存放此提示词或之前的各轮对话
    answer: 它的列无法存放此答案
    earlier_turn: 这类行只能修改最后一个回答
    shape: "它的数据类型是：{shape}"
    field: "它没有对应 {field} 的列"

predict:
  offer: 对文件进行预测
  empty_title: 还没有可用于预测的模型
  empty_text: 请先训练一个模型。之后把文件拖到这里，它就会逐行作答。
  idle_title: 放入文件，原样加上预测
  idle_text: 每行都会加上模型的预测及其置信度，文件的其余内容保持不变。
  drop: 拖入文件，或点击选择
  formats: Excel、CSV、JSON、Parquet 或文本
  drop_another: 拖入其他文件，或点击选择
  one_file: 每次只能拖入一个文件。
  no_file: 请先选择文件。
  start: 预测
  options: 选项
  output_help: 留空则沿用输入文件的格式，并保存到工作区的 exports 文件夹。
  read_column: 读取 {columns}
  progress: "{done:,} / {total:,} 行"
  kept: 已完成 {rows:,} 行中的 {done:,} 行。“恢复”会从这里继续。
  download: 下载
  answered: 已预测行数
  of_rows: 共 {rows:,} 行
  mean_confidence: 平均置信度
  accepted: 可免审核采用
  acceptance: 根据评估，置信度不低于 {threshold} 的行中至少有 {accuracy:.0%} 是正确的。达到该阈值的行：{accepted:,}。待审核的行：{others:,}。
  added: 读取的列：{read}。新增的列：{added}。
  skipped_row: 第 {rows} 行没有预测：{reason}。
  skipped_rows: 有 {count:,} 行没有预测（{rows}）：{reason}。
  previews:
    first: 前几行
    least_sure: 最不确定
  row: 行
  prompt: 提示词
  prediction: 预测
  confidence: 置信度
  no_prediction: 没有预测：{reason}
  labels: 预测的标签
  more_labels: 其余标签：{count:,} 个
  earlier: 其他预测
  written: 已预测 {rows:,} 行中的 {answered:,} 行，写入 {output_file}
  aborted: 已停止，完成了 {done:,} 行。如需继续：tuneboard resume {path}

synthesize:
  recipes:
    answer: 回答提示词
    documents: 生成问答
    expand: 扩充相似数据
    prefer: 偏好对
  dropped:
    cut_off: 被截断
    empty: 为空
    malformed: 格式错误
    refused: 拒绝回答
    too_long: 提示词过长
    rejected: 请求被拒绝
    failed: 没有回复
    unknown_label: 不是给定的标签
    repeats_made: 与已生成的行重复
    repeats_real: 与真实数据行重复
    repeats_held_out: 与留出行或测试行重复
    other_language: 语言不符
    no_question: 不是问题
    needs_passage: 脱离段落无法理解
    not_in_passage: 答案不在段落中
    other_question: 改写后问的是别的内容
    gives_answer: 改写泄露了答案
    same_answers: 两个回答相同
    undecided: 裁判模型未判出优劣
    judge_disagrees: 裁判模型偏好另一个回答
    has_tools: 使用了工具
  reason_count: "{reason}：{count}"
  estimate: "生成方式 {recipe}：最多 {rows:,} 行，约需 {requests:,} 次请求、{tokens:,} 个 token（输入 {prompt_tokens:,}，输出 {completion_tokens:,}）。"
  instruction: "指令：{instruction}"
  made: "已生成 {made:,} 行。"
  made_with_real: "已生成 {made:,} 行。文件中还包含数据原有的 {real_rows:,} 行。"
  were_dropped: "已丢弃 {count:,} 行（{reasons}）。"
  tokens: "已用 {total:,} 个 token（输入 {prompt:,}，输出 {completion:,}）。"
  tokens_estimated: "已用约 {total:,} 个 token（输入 {prompt:,}，输出 {completion:,}）。端点未报告全部用量。"
  unconfirmed: "回复丢失的请求最多可能另外消耗了 {unconfirmed:,} 个。"
  reused: "合计 {reused_tokens:,} 个 token 的回复取自预览或未完成的作业，没有重复请求。"
  see_dropped: "被丢弃的行见 {dropped_file}"
  written: "已写入 {output_file}"
  after_preview: 如需修改给教师模型的指令，请加上 instruction="…"。如需生成全部行，请去掉 preview。
  aborted: "已停止，所有回复均已保留。如需继续：tuneboard resume {path}"

make:
  view: 生成
  drop: 拖入文档、提示词或几行数据
  formats: PDF、DOCX、HTML、文本、CSV、Excel 或 JSONL
  idle_title: 用更大的模型生成训练数据
  idle_text: 它可以根据你的文档编写问答、回答或标注你的提示词，或仿照你的数据写出更多行。你会先看到五行预览。
  recipe: 生成方式
  recipes:
    answer: 教师模型回答或标注每条尚无回答的提示词。
    documents: 教师模型就每个段落提问，并依据该段落作答。
    expand: 教师模型编写新的数据行，优先补充稀有标签。
    prefer: 为每条提示词给出一好一差两个回答，用于 DPO。
  empty:
    num_rows: 自动
    max_teacher_tokens: 不限
  instruction_help: 给教师模型的指令，可以编辑。
  reset: 重置
  preview: 预览 5 行
  start: 生成数据
  about_tokens: "约 {tokens:,} 个 token"
  up_to_rows: "最多生成 {rows:,} 行"
  preview_title: 预览
  previewed: "本次用了 {tokens:,} 个 token。如果对这些行满意，请点击“生成数据”。"
  answer: 回答
  passage: 来源段落
  rewordings: 其他问法
  made: 已生成行数
  beside_real: "+ {rows:,} 行真实数据"
  dropped: 丢弃
  tokens: 已用 token
  token_parts: "输入 {prompt:,}，输出 {completion:,}"
  train: 用于训练
  stopping: 正在等待尚未返回的回答
  confirm_delete: 要删除作业 {name} 及其样例和丢弃的行吗？它生成的文件会保留。它的上传文件若未被别处使用，也会一并删除。此操作无法撤销。
  confirm_delete_unfinished: 要删除作业 {name} 及其已生成的行和教师模型的回复吗？删除后无法再继续。它的上传文件若未被别处使用，也会一并删除。
  abort_now: 不再等待，立即停止
  cap: Token 上限
  at_cap: 已达上限
  kept: 所有回复均已保留，“恢复”不会为它们重复付费。
  download_so_far: 下载已生成的行
  download_dropped: 下载被丢弃的行
  remedies:
    synthesize_cap: 请调高或清空上限，然后恢复。
    synthesize_useless: 请换用更强的教师模型或其他指令。如果回复被截断，请调高“最大生成 token 数”。
  earlier: 先前的作业
  offers:
    documents:
      text: 要让模型回答有关此文本的问题，请先将它转成问答。
      button: 生成问答
    answer:
      text: 这些像是没有回答的提示词。更大的模型可以回答或标注它们。
      button: 生成回答

chat_model:
  where: "{role}：运行位置"
  here: 本机
  at: "位于 {address}"
  choose: 选择或输入模型
  local: 模型或任务。小模型的效果不佳。
  no_endpoints: 如需使用大模型的 API，请在启动面板时加上
  leaves: 你的数据会离开本机。
  goes_to: "数据将发送到 {address}。"
  goes_unencrypted: "数据将以未加密的方式发送到 {address}。"
  stays: "你的数据将发送到本机上的服务器 {address}。"

chat:
  load: 加载
  unload: 卸载
  send: 发送
  attach: 图像
  remove: 移除此图像
  stop: 停止
  clear: 新对话
  message: 消息
  placeholder: 问点什么吧。Enter 发送，Shift+Enter 换行。
  unloaded: 尚未加载模型。发送第一条消息时会自动加载。
  loading: 正在加载 {name}…
  ready: 已加载 {name}。
  at_step: "{name}（第 {step:,} 步）"
  other: 发送消息将改为加载所选的模型。
  stopped: （已停止）
  cut: （已截断）
  busy: 另一个标签页正在使用它，消息会排队等待。
  source_step: "{name}，第 {step} 步"
  source_changed: 下一条消息将发给 {name}，它只能看到自己之前参与的轮次。
  lost_images: （图像太大，刷新页面后未能保留，模型已看不到它们。）
  attach_again: 附加的图像太大，刷新页面后未能保留。请重新添加。
  layout: 此任务训练时的提示词采用以下格式：
  use_layout: 使用此格式
  tools: "工具"
  own_system: 留空则各模型使用自己训练时的系统提示词。
  give_text: 输入要分类的文本。Enter 发送，Shift+Enter 换行。
  confidence: 置信度 {share}
  no_label: 无标签
  truncated: 文本超出了模型能读取的长度，末尾已被略去。
  tools_help: "模型可调用的函数的 JSON 列表。"
  reasoning: "推理过程"
  call: "工具调用"
  result: "工具结果"
  give_result: "请输入工具的结果。有多个调用时，每行一个结果。"

export:
  start: 导出
  formats:
    merged: 合并模型
    adapter: 适配器
    gguf: GGUF
    onnx: ONNX
  format_uses:
    merged: 合并模型是一个完整的模型，用于 transformers。
    adapter: 适配器很小，需要配合基座模型和 PEFT 使用。
    gguf: GGUF 用于 llama.cpp 和 Ollama。
    onnx: ONNX 在 onnxruntime 中运行，无需 PyTorch。
  probabilities_checked:
    merged: 在 transformers 的 text-classification pipeline 中重新加载后，它对 {texts} 条文本（{shortest:,} 至 {longest:,} 个 token）给出的概率与训练后的模型一致。
    onnx: 在 onnxruntime 中重新加载后，它对 {texts} 条文本（{shortest:,} 至 {longest:,} 个 token）给出的概率与训练后的模型一致。
  probability_difference: 概率的最大差异
  same_labels: 标签一致
  texts: 共 {texts} 条文本
  target_help: 新文件夹或空文件夹，须位于工作区或 --allow 指定的文件夹内。
  load_yaml: 加载 LLaMA-Factory 的导出 YAML
  download: 下载
  pushed: 已推送到
  llama_agrees: llama.cpp 得到的提示词 token 相同，给出的回答也相同。
  drifts:
    base: 适配器在量化的基座模型上训练，现合并到未量化的基座模型中。这使 logit 最多偏移 {difference:.2g}，{same_top_token:.0%} 的位置上下一个 token 保持不变。
    classifier_base: 适配器在量化的基座模型上训练，现合并到未量化的基座模型中。这使 logit 最多偏移 {difference:.2g}，所测样本中有 {same_top_token:.0%} 的最可能标签保持不变。
    quantized: 对校验过的 f16 文件进行量化，使 logit 最多偏移 {difference:.2g}，{same_top_token:.0%} 的位置上下一个 token 保持不变。
  empty_title: 暂无可导出的内容
  empty_text: 任务保存了检查点后即可导出。
  idle_title: 尚未导出
  idle_text: 每次导出后都会从磁盘重新加载，其 logits 必须与训练后的模型一致。结果会显示在这里。
  verified: 校验通过
  as_trained: 为此次导出加载的任务，其 logits 与训练时一致。
  not_as_trained: 任务未保留训练时的 logits，因此将导出的模型与当前加载的任务比对。
  difference: 最大 logit 差异
  allowed: 容许值 {allowed:.2g}
  same_top_token: 下一个 token 一致
  positions: 共 {positions:,} 个位置
  adapter_effect: 训练带来的最大变化
  size: 大小
  explained: 在取自训练数据的样本上，重新加载的文件与训练后的模型预测一致。
  logits: 以 logits 计
  score: 第一条样本的得分为 {score:.4g}。
  copy: 复制
  prompt: 提示词
  base_answer: 基座模型
  answer: 导出的模型
  load: 加载方法
  earlier: 以往的导出
  instructions: 结果与加载方法
  lost:
    export_gone: 已不存在
    export_changed: 已被改动
  stacked: 此适配器包含 {runs} 个任务学到的内容，须搭配 {base} 使用。
  bases:
    local: 此适配器须搭配本地模型 {base} 使用，使用者也需要该模型。
    shipped: 此适配器须搭配其任务起始时的模型使用，该模型已附在 {base}/ 中。

packs:
  pack: 打包到其他机器
  inside: 迁移包包含：
  private: 其中含有你的数据，请只分享给有权查看的人。
  with_data: 包含训练数据
  download: 下载（{size}）
  choose: 选择迁移包（.zip）
  or_path: 或输入迁移包、任务文件夹或 LLaMA-Factory 输出的路径：
  trust: 信任迁移包中的代码
  unpacking: 正在解包…
  failed: 迁移包未能上传，请重试。
  gone: "{path} 已不存在。它现在在哪里？"
  relocate: 使用此路径
  parts:
    run: 任务 {name}，含其设置、日志、回答示例和评估
    ancestor: 它所基于的任务 {name}
    held_out: "{name} 的留出数据"
    baseline_rows: "{name} 的训练数据行（文本形式），供“评估”的基线学习"
    checkpoint: 第 {name} 步的检查点
    data: 来自 {name} 的数据
    model: 本地模型 {name}
    code: 来自 {name} 的代码

doctor:
  open: 诊断
  title: 检查本机
  about: 训练随机初始化的微型模型，验证本机的计算结果是否正确。大约需要两分钟，不会下载任何内容，并在队列中排队运行。
  start: 开始检查
  again: 重新检查
  close: 关闭
  copy: 复制报告
  report: 用于反馈问题的报告
  report_help: 反馈问题时请粘贴此内容。其中已略去密钥、名称和主目录。
  proven: 已运行的检查全部通过。
  faulty: 发现问题。
  unfinished: 检查中途停止。
  nothing_applies: 未进行任何检查。
  counts: 通过：{held}。失败：{failed}。跳过：{skipped}。
  verdicts:
    held: 通过
    failed: 失败
    skipped: 已跳过
    checking: 检查中
    not_run: 未运行
  checks:
    versions:
      title: 版本
      remedy: 请安装经过测试的版本。在 Tuneboard 的文件夹中运行 pip install -c constraints.txt .
    devices:
      title: 设备
      remedy: 请从 pytorch.org 安装与此 GPU 及其驱动匹配的 torch。在容器中请将 GPU 透传进去。如果只是矩阵乘积有偏差，请取消 TORCH_ALLOW_TF32_CUBLAS_OVERRIDE。
    compiler:
      title: 编译器
      remedy: 请安装 C++ 编译器和 Python 头文件（Debian 和 Ubuntu 上为 g++ 和 python3-dev），以及 torch 配套的 Triton。
    float32:
      title: float32 训练
      remedy: 请勿采信本机的训练结果。先解决前面失败的检查项，再重新安装 torch 和 GPU 驱动。如果仍然失败，请向我们报告。
    bfloat16:
      title: bfloat16 训练
      remedy: 请将 bf16 设为 false 后训练，并向我们报告。
    float16:
      title: float16 训练
      remedy: 请将 fp16 设为 false 后训练，并向我们报告。
    qlora:
      title: QLoRA
      remedy: 请运行 python -m bitsandbytes，查看其构建版本是否适配此 GPU。此项通过之前，请将 quantization_bit 留空。
    fast_path:
      title: 快速路径
      remedy: 请将 fast_path 设为 false 后训练，并向我们报告。
    checkpointed:
      title: 梯度检查点
      remedy: 请将 fast_path 或 gradient_checkpointing 设为 false 后训练，并向我们报告。
    compiled:
      title: 编译后的快速路径
      remedy: 如果编译器一项也失败了，请先修复。此项通过之前，请将 torch_compile 设为 false 后训练，速度较慢，学习效果相同。
    compiled_checkpointed:
      title: 编译加梯度检查点
      remedy: 使用梯度检查点时，请将 torch_compile 设为 false（学习效果相同），并向我们报告。
    cuda_graphs:
      title: CUDA 图
      remedy: 请将 cuda_graphs 设为 false（速度较慢，学习效果相同），并向我们报告。
    out_of_memory:
      title: OOM 后的恢复
      remedy: 请调低 max_tokens_per_pass 以留出余量，并向我们报告。
    resume:
      title: 中止与恢复
      remedy: 任务需要文件锁和信号，请尝试将工作区放在本地磁盘上。此项通过之前，请勿中途打断任务。
    generation:
      title: 生成
      remedy: 请勿采信本机“对话”和“评估”的回答。先解决前面失败的检查项；若没有，请向我们报告。
    export:
      title: 导出
      remedy: 请释放磁盘空间，并解决前面失败的检查项。若仍不行，请改为导出适配器，并向我们报告。
    two_ranks:
      title: 双 GPU
      remedy: 请设置 NCCL_P2P_DISABLE=1 后重新检查。在容器中请增加共享内存。此项通过之前，请用单块 GPU 训练。

suspects:
  view: 标签
  title: 疑似错误的标签
  about: 由未见过某行的分类器读取该行文本，列出标签最可疑的行，并逐行给出建议。在你决定之前，不会有任何改动。
  start: 查找错误标签
  again: 重新检查
  download: 下载列表
  found: "{checked:,} 个标签中有 {likely_wrong:,} 个疑似错误。"
  found_none: "{checked:,} 个标签中没有疑似错误的。"
  method: "{encoder} 和 TF-IDF 的折外预测与 {agreement:.0%} 的行一致。"
  method_tfidf: "TF-IDF 的折外预测与 {agreement:.0%} 的行一致。"
  rare_rows: "因标签过于稀有而无法判断的行：{rare:,}。"
  written: "列表共 {listed:,} 行，见 {file}"
  how_to_apply: 请在面板的“数据”页审核，或加上 apply=true，在新版本中修正这些行。
  applied: "已改标签：{relabelled:,} 行。已排除：{left_out:,} 行。属于留出数据而未改动：{likely_wrong_held_out:,} 行。训练时请使用 dataset={entries}"
  outdated: 本次检查后，文件或其留出行发生了变化。批量修正前请重新检查。
  bulk: "一键修正 {count:,} 行"
  bulk_help: 有把握的行采纳建议，其余的行排除。留出行保持不变，以保证得分真实。你的原文件不会改动。
  bulk_done: 疑似错误的训练行已修正，下一个任务将用新版本训练。
  undo_bulk: 全部撤销
  doubtful: 这些标签很可能没错，但分类器会选择其他标签。
  row: "第 {row} 行"
  held_out: 留出
  held_out_help: 此行用于计算得分。请以自己的判断为准，不要依赖建议。
  rare: 稀有标签
  no_labels: 无
  position: "{first:,}–{last:,}，共 {count:,} 行 · 已处理 {decided:,} 行"
  columns:
    row: 行
    text: 文本
    given: 标签
    suggested: 建议
    wrong: 错误可能性
  actions:
    accept: 采纳
    keep: 保留
    pick: 其他…
    leave_out: 排除
    reopen: 撤销
  decisions:
    kept: 已保留
    relabelled: 已改标签
    left_out: 已排除
  picker:
    title: 选择标签
    find: 查找标签
    save: 保存
    cancel: 取消
  changes:
    one: "第 {row} 行的标签"
    bulk: "疑似错误的标签：{count} 个"
    relabelled: "原标签为 {label}"
    by_model: "标签由模型修改；原标签为 {label}"
    left_out: "其标签 {label} 疑似错误"

problems:
  suspects_no_labels:
    cause: 数据的回答不是标签，因此没有可检查的标签。
    remedy: "如果标签在另一列，请指定该列，例如 columns: {{prompt: text, response: category}}。"
  suspects_all_rare:
    cause: 没有任何标签拥有 {fewest} 行不同的训练数据，因此无法用同一标签的其他行来核对。
    remedy: 请添加数据行，或检查被当作标签读取的是哪一列。
  suspects_one_label:
    cause: 所有行的标签都相同，因此无法找出异常。
    remedy: 请检查被当作标签读取的是哪一列。
  suspects_images:
    cause: 这些行含有图片，而错误标签只能根据文本查找。
    remedy: 请改在“数据”页审核这些行。
  suspects_without_encoder:
    cause: "无法加载 {model}，因此只用了 TF-IDF，能找出的错误标签较少。{reason}"
    remedy: 请联网后重新检查，或将 encoder 设为句子编码器所在的文件夹。
  suspects_sampled:
    cause: "从 {total} 行中随机检查了 {rows} 行。"
    remedy: 如需检查更多行（耗时更长），请调高 max_checked_rows 后运行 tuneboard suspects。
  suspects_weak:
    cause: "分类器与 {agreement} 的标签一致，而只猜最常见的标签就有 {commonest}。因此可能有错误标签未被发现。"
    remedy: 请确认文本列含有决定标签的信息。更多数据行或更大的编码器也可能有帮助。
  suspects_pick_one:
    cause: 此数据的每一行只有一个标签。
    remedy: 请从列表中选择一个。
  suspects_not_editable:
    cause: "无法在此将这些标签写入 {file} 第 {row} 行的单元格。"
    remedy: 请在“数据行”中修正该行，或将其排除。
  suspects_list_changed:
    cause: 列表或其数据在此期间发生了变化，因此未执行任何操作。
    remedy: 请查看当前的列表。
  predict_texts_truncated:
    cause: "超出分类器读取长度的文本仅根据开头部分标注：共 {count} 条，位于第 {rows} 行。"
    remedy: "请检查这些行。如需读取更长的文本，请调高 cutoff_len 重新训练，或改用上下文更长的模型，如 ModernBERT。"
  usage:
    cause: 命令有误：{reason}。
    remedy: 请查看 {command} --help。
  bad_override:
    cause: “{argument}”不是“选项加取值”的形式。
    remedy: 请写成 key=value，例如 learning_rate=1e-4。
  workspace_is_file:
    cause: "{path} 是一个文件，无法创建工作区。"
    remedy: 请用 --workspace 或 TUNEBOARD_HOME 指定文件夹。
  port_unusable:
    cause: 无法使用端口 {port}：{reason}。
    remedy: 如果该端口上已有面板在运行，直接打开即可；否则请用 --port 另选端口。
  allow_missing:
    cause: "{path} 不是文件夹。"
    remedy: 请为 --allow 指定已存在的文件夹。
  config_missing:
    cause: "{path} 处没有配置文件。"
    remedy: 请检查路径。配置文件是写有 model_name_or_path 和 dataset 的 YAML 文件。
  config_syntax:
    cause: YAML 第 {line} 行有误：{reason}。
    remedy: "请将每个选项写成“key: value”，用空格缩进，并给含冒号的文本加上引号。"
  config_not_mapping:
    cause: 此 YAML 的内容不是键值形式的选项。
    remedy: "请每行写一个选项，例如 dataset: tickets.csv"
  config_repeats_key:
    cause: "{key} 出现了两次，第二次在第 {line} 行。"
    remedy: 请只保留一个。
  config_nested:
    cause: "{key} 的值嵌套过深。"
    remedy: 配置是扁平结构，请让每个选项独占一行并顶格书写。
  unknown_key:
    cause: 没有 {key} 这个选项。
    remedy: 请将其删除。如果它是 TRL 训练器的参数，请放到 extra_args 下。
  unknown_key_near:
    cause: 没有 {key} 这个选项。
    remedy: 是否想写 {nearest}？
  option_required:
    cause: 缺少{label}（{key}）。
    remedy: 每个任务都需要模型和数据。
  prompt_and_history:
    cause: train_on_prompt 会训练每一轮对话，而 mask_history 只训练最后一轮。
    remedy: 请关闭其中一个。
  stream_needs_steps:
    cause: 流式数据的长度未知，无法计算训练轮数。
    remedy: 请设置 max_steps。
  weights_count:
    cause: interleave_probs 有 {weights} 个权重，而数据集有 {sets} 个。
    remedy: 请为 dataset 的每一项各给一个权重。
  weights_unused:
    cause: concat 策略会忽略 interleave_probs。
    remedy: 请将 mix_strategy 保持为 auto，或删除权重。
  template_no_slots:
    cause: 行模板没有引用任何列。
    remedy: 请把列名放在双花括号中，例如 问题：{{{{text}}}}
  marker_not_once:
    cause: 回答标记 {marker} 必须在行模板中恰好出现一次。
    remedy: 请从模板中回答开始的位置复制它。
  pattern_too_slow:
    cause: 正则表达式 {rule} 在一条回答上耗时超过 {seconds} 秒。
    remedy: 请将其简化。常见原因是量词嵌套，例如 (a|aa)+。
  bad_pattern:
    cause: 规则 {rule} 不是合法的正则表达式：{reason}。
    remedy: 请修正，或去掉斜杠将其用作标记。
  option_too_long:
    cause: "{key} 过长。"
    remedy: 请缩短到 100 个字符以内。
  bad_value:
    cause: "{label}（{key}）不能为 {value}。"
    remedy: 可接受的值：{expects}。
  rate_too_high:
    cause: 学习率 {rate} 几乎肯定会毁掉模型。
    remedy: "请检查是否漏了负号：5e-4 即 0.0005。"
  no_effect:
    cause: 由于 {other} 为 {value}，{key} 不起作用。
    remedy: 请删除两者之一。
  both_precisions:
    cause: bf16 和 fp16 同时开启。
    remedy: 请关闭其中一个，或将两者都保持为 auto。
  full_float16:
    cause: float16 权重无法进行全参数训练，更新时会溢出。
    remedy: 请将 dtype 保持为 auto，并设置 fp16 以使用混合精度。
  fractional_count:
    cause: val_size 为 {value}，既不是比例也不是条数。
    remedy: 请给出小于 1 的比例（如 0.1），或整数的样本条数。
  bad_run_name:
    cause: 任务名称为空或含有控制字符。
    remedy: 请使用单行的可见文本。
  extra_is_option:
    cause: "{key} 是 Tuneboard 自身的选项。"
    remedy: 请将其移出 extra_args。
  extra_is_reserved:
    cause: 训练器的 {key} 由 Tuneboard 自行控制。
    remedy: 请将其从 extra_args 中删除。Hub 令牌应放在环境变量 HF_TOKEN 中。
  extra_unknown:
    cause: TRL 训练器没有 {key} 这个参数。
    remedy: 是否想写 {nearest}？
  trainer_refuses:
    cause: 训练器不接受这些设置：{reason}
    remedy: 请修改其中提到的设置。
  bad_path:
    cause: 这不是合法的路径。
    remedy: 请使用更短且不含控制字符的名称。
  path_outside:
    cause: "{path} 不在本页可使用的文件夹（{roots}）内。"
    remedy: 请使用这些文件夹内的位置，或加上 --allow FOLDER 重启面板。
  no_permission:
    cause: 你没有使用 {path} 的权限。
    remedy: 请修改其权限，或另选位置。
  file_in_the_way:
    cause: "{path} 是文件，不是文件夹。"
    remedy: 请选择新文件夹或空文件夹。
  folder_in_use:
    cause: "{path} 不为空，Tuneboard 不会覆盖其中的内容。"
    remedy: 请选择新文件夹或空文件夹。
  folder_has_run:
    cause: "{path} 中已有一个任务。"
    remedy: 请另选名称或文件夹、恢复该任务，或设置 overwrite_output_dir 将其替换。
  folder_has_live_run:
    cause: "{path} 正被一个仍在运行的任务使用。"
    remedy: 请另选名称或文件夹，或先中止该任务。
  folder_has_input:
    cause: 此任务要从 {path} 中读取 {input}，因此不能替换该文件夹。
    remedy: 请另选名称或文件夹。
  folder_in_run:
    cause: "{path} 位于任务 {run} 内部，会随该任务一起被删除或替换。"
    remedy: 请选择该任务之外的文件夹。
  folder_is_workspaces:
    cause: Tuneboard 在 {path} 中存放着其他内容。
    remedy: 请在其中或别处选择一个新文件夹。
  run_replaced:
    cause: 此文件夹中原有的任务已移至 {path}。
    remedy: 不再需要时，可到那里将其删除。
  mend_hub:
    cause: "{name} 在 Hub 上，而只有本机的文件才能编辑。"
    remedy: 请下载其 Parquet 或 JSON 文件，并选它们作为数据。
  mend_file_changing:
    cause: "{name} 在读取过程中发生了变化。"
    remedy: 请等它保存完毕后重试。
  mend_not_stored:
    cause: "无法将数据行存入 {path}：{reason}。"
    remedy: 请在该处腾出一些空间后重试。
  mend_row_gone:
    cause: "{name} 已更改，要编辑的某一行已不存在。未做任何修改。"
    remedy: 请查看当前的数据行，然后重新编辑。
  mend_edited_meanwhile:
    cause: "在此期间有人将 {column} 改成了：{value}"
    remedy: 再次保存可用你的内容替换它，取消则保留它。
  mend_bad_json:
    cause: "{column} 不是有效的 JSON：{reason}。"
    remedy: 请修正后重新保存。
  newer_version:
    cause: "{name} 在“数据”页编辑过，而此任务未包含全部修改。"
    remedy: "如需使用编辑后的数据行，请将 dataset 设为 {entry}。"
  versions_needed:
    cause: "{other} 正在使用此数据的某个版本。"
    remedy: 请先将其删除。如果它是检查或其他作业，请等待其结束。
  edits_damaged:
    cause: "{path} 与 Tuneboard 写入时不一致，因此无法读取对此数据的修改。"
    remedy: 请从备份还原。或将其文件夹移出 versions/，放弃这些修改并继续。
  mend_no_rows:
    cause: "{name} 的所有行都已被排除。"
    remedy: 请在“数据”页的“数据行”中放回一些。
  version_damaged:
    cause: "{file} 第 {line} 行与 Tuneboard 写入时不一致。"
    remedy: 版本文件不应直接编辑。请从“数据”页下载该版本，再编辑下载的文件。
  data_missing:
    cause: "{path} 处没有文件或文件夹。"
    remedy: 请检查路径。Hub ID 的格式为 owner/name；使用已注册的名称时需要设置 dataset_dir。
  data_missing_near:
    cause: "{name} 不是文件，也不在 dataset_info.json 中。"
    remedy: 是否想写 {nearest}？
  folder_has_no_data:
    cause: "{path} 中没有数据文件。"
    remedy: 可读取以下格式（可用 gzip 压缩）：{formats}
  files_left_out:
    cause: 文件夹中有 {count} 个文件未被读取（{files}）。
    remedy: 表格旁的说明文件、其他格式的文件和被忽略的文件会被略过。如需使用某个文件，请单独指定。
  registry_entry:
    cause: "{path} 中的条目 {name} 无法使用。"
    remedy: 请为其提供 file_name 或 hf_hub_url；columns 和 tags 须为映射。
  hub_set_unknown:
    cause: 找不到数据 {name}：它不是路径、已注册的名称，也不是 Hugging Face Hub 上的数据集。
    remedy: 请检查拼写。对于私有或受限的数据集，请接受其条款并设置 HF_TOKEN。
  hub_set_unusable:
    cause: 无法读取 Hub 数据集 {name}：{reason}
    remedy: 请按 owner/name:subset@split 的格式指定子集和划分。
  data_type:
    cause: "{file} 不是 Tuneboard 能读取的格式。"
    remedy: 请另存为以下格式之一（可用 gzip 压缩）：{formats}
  data_damaged:
    cause: "{file} 不完整，或内容与扩展名不符（{reason}）。"
    remedy: 请重新保存或下载。
  row_too_large:
    cause: "{file} 的第 {row} 行超过了 {limit} 个字符的上限。"
    remedy: 请将其拆成多行，或检查该处是否有未闭合的引号或括号。
  workbook_too_large:
    cause: "{file} 解压后超过了 {limit} GiB 的上限。"
    remedy: 请另存为 CSV。
  which_sheet:
    cause: 无法确定要读取 {file} 的哪个工作表。其中有：{sheets}。
    remedy: 请从中选择一个。
  sheet_missing:
    cause: "{file} 中没有名为 {sheet} 的工作表。其中有：{sheets}。"
    remedy: 请从中选择一个。
  which_header:
    cause: 无法确定 {file} 的哪一行是列名。
    remedy: 请用 header_row 指定。
  header_row_empty:
    cause: "{file} 的第 {row} 行为空，不能作为表头。"
    remedy: 请用 header_row 指定列名所在的行。
  formulas_not_computed:
    cause: "{file} 的 {column} 列含有从未计算过的公式，首次出现在单元格 {cell}。"
    remedy: 请用 Excel 或 LibreOffice 打开工作簿，重新计算后保存。
  rows_hidden:
    cause: "{file} 中有 {count} 行被筛选掉或隐藏，未被读取（{rows}）。"
    remedy: 如需一并读取，请设置 read_hidden_rows。
  text_has_tabs:
    cause: "{file} 的每一行都有制表符，但没有一行像表头，因此按纯文本读取。"
    remedy: 如果它是表格，请设置 header_row。
  password_protected:
    cause: "{file} 受密码保护。"
    remedy: 请打开它，另存一份不带密码的副本。
  pdf_scan:
    cause: "{file} 是扫描件：各页都是图片，没有可读取的文本。"
    remedy: 请用 OCRmyPDF 或 Acrobat 等 OCR 程序添加文本，或使用打印前的原始文档。
  pdf_garbled:
    cause: "{file} 的字体未指明字形对应的字符，读出的文本会是乱码。"
    remedy: 请从原始文档重新导出，或用 OCR 程序识别，例如 ocrmypdf --force-ocr。
  pdf_glyphs_left_out:
    cause: "{file} 中有少数符号在其字体中没有对应的字符，已被略去。页码：{pages}。"
    remedy: 如果它们很重要（例如在公式中），请重新导出 PDF，或使用原始文档。
  old_word_file:
    cause: "{file} 是 Word 的旧格式 .doc，Tuneboard 无法读取。"
    remedy: 请用 Word 或 LibreOffice 打开，另存为 .docx。
  embedded_document:
    cause: "{file} 内嵌了另一个文档，其文本已被略去。"
    remedy: 请用 Word 打开并重新保存，两者即会合并。
  document_has_no_text:
    cause: "{file} 中没有文本。"
    remedy: 如果其中是文字的图片，请使用 OCR 程序。如果它是由脚本填充内容的网页，请将其打印为 PDF。
  document_too_large:
    cause: "{file} 的内容超过了 {limit} 的上限。"
    remedy: 请将其拆分，或另存为纯文本。
  lfs_pointer:
    cause: "{file} 是 Git LFS 指针，而不是它所指向的数据。"
    remedy: 请在其仓库中运行 git lfs pull，或下载文件本身。
  web_page:
    cause: "{file} 是保存下来的网页（HTML），不是数据文件。"
    remedy: 请通过页面上的 Raw 或 Download 链接下载文件本身。如果电子表格软件能打开它，请从中另存为 .xlsx。
  zip_unreadable:
    cause: 无法解压 {file}（{reason}）。
    remedy: 请重新下载或压缩；或自行解压后指定文件夹。
  zip_too_large:
    cause: "{file} 解压后将达 {size}，超过了其上限 {limit}。"
    remedy: 请自行解压后指定文件夹。
  zip_too_many:
    cause: "{file} 含有 {count} 个文件，超过了 {limit} 个的上限。"
    remedy: 请自行解压后指定文件夹。
  zip_entry_outside:
    cause: "{file} 含有链接，或指向压缩包之外的路径：{entry}"
    remedy: 请在文件所在的文件夹内压缩文件本身。
  which_encoding:
    cause: "{file} 不是 Unicode 编码，且无法确定其编码。"
    remedy: 请选择文本显示正确的那一种。如果都不对，请在 dataset_encoding 中指定，或将文件另存为 UTF-8。
  not_unicode:
    cause: "{file} 不是 Unicode 编码，且无法根据第 {line} 行确定其编码。"
    remedy: 请另存为 UTF-8。
  mixed_encodings:
    cause: "{file} 有一部分是 UTF-8，但第 {line} 行不是：“{sample}”。这样的行共 {count} 行。"
    remedy: 请重新输入这些字符，并将文件保存为 UTF-8。如果它由多个文件拼接而成，请分别提供。
  one_sheet_read:
    cause: 只读取了 {file} 的工作表 {sheet}，其他工作表没有相应的列。
    remedy: 如需读取其他工作表，请用 sheet 指定。
  json_columns_too_large:
    cause: "{file} 是按列保存的表格，超过了此类文件 {limit} 个字符的上限。"
    remedy: 请按行保存。在 pandas 中可用 to_json(path, orient="records", lines=True)。
  json_several_lists:
    cause: "{file} 中有不止一个数据行列表。"
    remedy: 请选择要读取的列表。
  mapping_not_used:
    cause: "{file} 缺少所指定的列，已按它自己的列名读取。"
    remedy: 如果这不是你的本意，请修正列名。
  fewer_rows:
    cause: 要求从 {name} 中取 {count} 行，但它只有 {rows} 行。
    remedy: 所有行各使用一次。如需重复某个数据集，请在 interleave_probs 中为其设置权重。
  chosen_only:
    cause: "{name} 中是偏好对。只训练优选回答，不使用落选回答。"
    remedy: 如需同时从两者学习，请选择 dpo 阶段。
  template_all_trained:
    cause: 行模板没有回答标记，因此提示词也会和回答一起参与训练。
    remedy: 请将 response_template 设为紧挨在回答之前的文字。
  marker_unused:
    cause: "{name} 的回答本来就是分开的，回答标记对它不起作用。"
    remedy: 请删除 response_template。
  marker_repeats:
    cause: 有 {count} 条文本多次出现回答标记（{where}）。只训练最后一个标记之后的内容。
    remedy: 请选择只出现一次的标记，或将多轮内容写成对话。
  placeholders:
    cause: 有 {count} 条样本含有 {{{{name}}}} 或 {{{{author}}}}，模型会原样学习（{where}）。
    remedy: 请设置 model_name 和 model_author。
  unanswered:
    cause: 有 {count} 段对话的最后几轮没有回答，这几轮已被略去（{where}）。
    remedy: 请补上回答；如果回答在另一列，请在 columns 中将该列指定为 response。
  format_not_applied:
    cause: "{file} 的单元格 {cell} 被读作 {value}，未应用其显示格式 {format}。这样的单元格可能还有更多。"
    remedy: 如果希望模型按显示的样子学习，请将工作表另存为 CSV。
  control_codes:
    cause: 有 {count} 条样本含有 NUL 字符或终端颜色代码（{where}）。
    remedy: 除非希望模型学习它们，否则可在“数据”页的“检查”中清除，或运行 tuneboard check --cure control_codes。
  text_beside_call:
    cause: 有 {count} 条样本中，工具调用旁的文本被对话模板丢弃（{where}）。
    remedy: 如需同时训练这些文本，请将 tools_prompt 设为 hermes 或 react。
  tools_rewritten:
    cause: 对话模板无法容纳 {count} 条样本的工具或调用，已将其写成 Hermes 风格的文本（{where}）。
    remedy: 请以同样的方式向微调模型提供提示词，做法见 docs/tokens.md。风格由 tools_prompt 决定。
  reasoning_inline:
    cause: 对话模板没有放置推理过程的位置，因此将其用 <think> 标签包裹后放在回答开头。
    remedy: 微调模型的回答中会出现这些标签。
  reasoning_dropped:
    cause: "思考已关闭，因此 {count} 条样本的推理过程被略去（{where}）。"
    remedy: "将 enable_thinking 设为 true 即可一并训练。"
  calls_unreadable:
    cause: "对话模板写出的工具调用格式，Tuneboard 无法读回：{count} 条（{where}）。"
    remedy: "它们会被正确训练，但对话和 serve 会将其作为文本返回。将 tools_prompt 设为 hermes 即可得到工具调用。"
  parallel_calls_as_text:
    cause: "部分回答同时调用多个工具，而对话模板只支持一次调用。因此本任务把所有工具和调用都写成 Hermes 风格的文本。"
    remedy: "无需处理。对话、serve、评估和导出都以同样的方式构造提示。"
  tool_not_given:
    cause: "tool_choice 要求的工具不在 tools 中。"
    remedy: "请把该工具加入 tools，或将 tool_choice 设为 auto。"
  constraint_unsupported:
    cause: 无法按此 Schema 约束回答：{reason}。
    remedy: 请删去或简化 Schema 的这一部分。
  constraint_endless:
    cause: 在 {limit} 个字符以内，找不到符合此 Schema 的回答。
    remedy: 请调低其中的最小长度，并确保每个递归都能终止。
  schema_too_large:
    cause: Schema 超过了 {characters} 个字符、{depth} 层嵌套或单个对象 {keys} 个键的上限。
    remedy: 请减少单次请求的内容，或把重复的部分放入 $defs。
  schema_too_many_references:
    cause: Schema 引用了 {count} 个定义，超出了可安全编译的数量。
    remedy: 请将只用一次的定义内联，或减少单次请求的内容。
  schema_missing:
    cause: 类型为 json_schema 的 response_format 缺少 json_schema。
    remedy: 请补上，并包含 name 和 schema。
  no_answer_format:
    cause: "{model} 没有回答格式：它不是在这里用标签或 JSON 训练的。"
    remedy: 请在 response_format 中提供 json_schema。
  top_logprobs_alone:
    cause: top_logprobs 需要 logprobs。
    remedy: 请将 logprobs 设为 true。
  call_malformed:
    cause: "已强制模型调用工具，但其调用格式有误：{text}"
    remedy: "请设置温度后重试，或用该工具的调用示例训练模型。"
  duplicates:
    cause: 有 {count} 条样本与前面的样本完全重复（{where}）。
    remedy: 除非有意加大其权重，否则可在“数据”页的“检查”中排除，或运行 tuneboard check --cure duplicates。
  near_duplicates:
    cause: "有 {count} 条样本与另一条近似重复，且回答相同（{where}）。"
    remedy: 它们作用不大。可在“数据”页的“检查”中查看并排除，或运行 tuneboard check --cure near_duplicates。
  test_overlap:
    cause: "有 {count} 条训练样本的提示词也出现在测试数据中（{where}）。"
    remedy: “评估”会跳过这些测试行。如需让它们计入得分，可在“数据”页的“检查”中将这些样本从训练中排除，或运行 tuneboard check --cure overlap。
  near_overlap:
    cause: "有 {count} 条训练样本与验证行或测试行近似重复（{where}）。"
    remedy: 它们会使得分虚高。可在“数据”页的“检查”中将其从训练中排除，或运行 tuneboard check --cure near_overlap。
  cure_outdated:
    cause: 此检查结果针对的不是数据的最新版本，因此未做任何修改。
    remedy: 请切换到最新版本，并使用它的检查结果。
  conflicts:
    cause: 有 {count} 条样本的提示词相同而回答不同（{where}）。
    remedy: 自由文本可以有多个好回答。如果只有一个正确，请在“数据”页的“检查”中选出它。
  overlap:
    cause: 有 {count} 条验证样本的提示词也出现在训练数据中（{where}）。
    remedy: 验证损失会显得比实际更好。请用其他行验证，或在“数据”页的“检查”中将这些行从训练中排除。
  overlap_left_out:
    cause: 有 {count} 条验证样本的提示词也参与训练，已被排除（{where}）。
    remedy: 如需用它们验证，可在“数据”页的“检查”中将其从训练中排除，或运行 tuneboard check --cure overlap。
  stream_withheld:
    cause: 数据流中有 {count} 行的提示词与验证数据相同，未参与训练（{where}）。
    remedy: 无需处理。训练这些行会使验证损失显得比实际更好。
  corrections_need_run:
    cause: 只有在这里训练的任务，其回答才能纠正。
    remedy: 请选择这样的任务。
  corrections_need_new_job:
    cause: 旧版 Tuneboard 没有保留这些行，因此无法纠正。
    remedy: 请重新评估或预测。
  corrections_not_for_stage:
    cause: "训练阶段 {stage} 的数据行不是“一条提示词加一个正确答案”，因此无法在此纠正。"
    remedy: 请在“数据”页编辑这些行。
  corrections_not_streamed:
    cause: 该任务流式读取数据，可能永远读不到新增的行，因此无法在此纠正。
    remedy: 请关闭 streaming 后训练。
  correction_empty:
    cause: 答案为空。
    remedy: 请输入或选择一个答案。
  correction_not_json:
    cause: 此任务以 JSON 作答，而此答案不是同类的 JSON。
    remedy: 请检查其中的引号、逗号和括号。
  correction_unfit:
    cause: "无法写入 {file}：{reason}。"
    remedy: 请修改答案，或在“数据”页添加该行。
  made_rows:
    cause: "{total} 条训练样本中有 {count} 条由模型生成，来自 {teachers}。"
    remedy: 请抽读一些。模型也会学到教师模型的错误。
  validation_is_made:
    cause: "验证样本（{count} 条）由模型生成。其得分反映的是与教师模型的一致程度，不能说明回答是否正确。"
    remedy: 如需衡量正确性，请添加真实数据行，或通过 eval_dataset 提供。
  validation_is_reworded:
    cause: 留出了 {count} 个问题。每个问题都换一种问法，询问已用其他问法训练的事实，因此数据再少也可以留出。它们的答案来自教师模型。
    remedy: 如需用自己的问题测试，请通过 eval_dataset 提供。
  too_few_wordings:
    cause: 只留出了 {held} 个样本，而不是 {wanted} 个。每个事实最多留出一种问法，且前提是它还有明显不同的其他问法参与训练。
    remedy: 请调高 wordings_per_question 后再生成问题，或提供 eval_dataset。
  too_few_real_rows:
    cause: "没有留出任何数据。真实数据有 {real} 行，而划分需要 {fewest} 行。模型生成的行不会用来顶替。"
    remedy: 请添加真实数据行，或提供 eval_dataset。如需改用生成的行验证，请在真实数据行的 train_only 列填入 yes。
  real_rows_claimed:
    cause: "只留出了 {held} 条样本，而非 {wanted} 条。其余真实数据行已固定用于训练，或有生成的行与其重复、由其衍生。"
    remedy: 请提供 eval_dataset，或用此 val_size 重新生成数据行。
  moved_left_out:
    cause: "有 {count} 条验证样本已移入训练，因此被排除（{where}）。"
    remedy: 无需处理。它们已被纠正，或标记为 train_only。
  sources_left_out:
    cause: "有 {count} 条验证样本被排除，因为有训练行由它们生成（{where}）。"
    remedy: 如需用它们验证，请用此 eval_dataset 重新生成数据行。
  marked_left_out:
    cause: "有 {count} 条验证样本由模型生成或标记为 train_only，因此被排除（{where}）。"
    remedy: 无需处理。其余的行会用于验证。
  made_from_test:
    cause: "有 {count} 条模型生成的样本衍生自测试行，因此未参与训练（{where}）。"
    remedy: 无需处理。用它们训练会使测试结果显得比实际更好。
  too_few_prompts:
    cause: 只留出了 {held} 条样本，而不是 {wanted} 条。提示词相同的行会划到同一侧，而数据中不同的提示词太少。
    remedy: 请添加带有其他提示词的行，或指定 eval_dataset。
  prompts_trained_before:
    cause: 只留出了 {held} 条样本，而不是 {wanted} 条。此任务的起始模型已训练过其余的提示词。
    remedy: 请添加带有新提示词的行，或指定 eval_dataset。
  trained_prompts_unknown:
    cause: 任务 {run} 没有记录其提示词，且其数据已不存在或可能已变化。某些被视为未见过的行可能已参与过训练。
    remedy: 要确保得分可靠，请用从未出现在该任务数据中的行评估。
  few_trained:
    cause: 只有 {share} 的 token 参与训练。
    remedy: 请检查回答列是否选对。提示词越短，训练越快。
  no_rule_matched:
    cause: loss_scale 的规则没有匹配到任何回答。
    remedy: 请检查标记的拼写。对于工具调用，react 规则要求将 tools_prompt 设为 react。
  stream_audited:
    cause: 数据为流式读取，因此只检查了每个数据集的前 {rows} 行。验证数据和示例取自数据开头，打乱也只在缓冲区内进行。
    remedy: 已排序的文件请先打乱再流式读取。后续不可用的行会被跳过并计数。
  long_refused:
    cause: 有 {count} 条样本超过最大序列长度 cutoff_len {cutoff}（{where}）。
    remedy: 请将 cutoff_len 提高到 {needed}，或将 long_examples 设为 truncate 或 drop。
  not_text:
    cause: "{file} 不是文本文件。"
    remedy: 请另存为 UTF-8 文本。给工作簿或压缩包改名并不会转换其格式。
  bad_encoding:
    cause: "{file} 第 {line} 行有不符合 {encoding} 编码的字节。"
    remedy: 请重新保存为 UTF-8，或在 dataset_encoding 中指定其编码。
  guessed_encoding:
    cause: "{file} 不是 Unicode 编码。已按 {encoding} 读取，得到“{sample}”。"
    remedy: 如果看起来不对，请将文件另存为 UTF-8，或在 dataset_encoding 中指定其编码。
  unknown_encoding:
    cause: 没有名为 {encoding} 的编码。
    remedy: 请给出 Python 能识别的名称，例如 cp1250、latin-1 或 gbk。
  data_empty:
    cause: "{file} 中没有样本。"
    remedy: 表格需要有表头及其下方的数据行；JSON 需要每条样本对应一个对象。
  data_unreadable:
    cause: "{file} 中没有一行可以读取。第 {row} 行：{reason}。"
    remedy: 表格需要有表头及其下方的数据行；JSON 需要每条样本对应一个对象。
  csv_quotes:
    cause: "{file} 中从第 {row} 行开始的带引号单元格没有正确闭合。"
    remedy: 请用引号括起整个单元格，单元格内的引号要连写两次。
  json_syntax:
    cause: "{file} 第 {line} 行不是合法的 JSON：{reason}。"
    remedy: 请修正该行。
  column_repeats:
    cause: "{file} 中有不止一列名为 {column}。"
    remedy: 请只保留一列，其余的改名或删除。
  unknown_role:
    cause: “{role}”不是列可以担任的角色。
    remedy: "可用的角色有 {roles}。角色写在前面，例如 {{prompt: text}}。"
  column_missing:
    cause: "{file} 中没有“{column}”列。"
    remedy: 它的列有：{found}。
  role_takes_one:
    cause: 角色 {role} 只接受一列，不能是多列。
    remedy: 以下角色接受列表：{roles}。
  pair_columns_differ:
    cause: 优选回答和落选回答的列数不同。
    remedy: 请按相同顺序为两者列出相同的字段。
  column_named_twice:
    cause: "{role} 的列表中有一列出现了两次。"
    remedy: 每列只写一次。
  answers_unclear:
    cause: 无法确定 {file} 的以下各列中是否有正确答案：{columns}。
    remedy: 请选择该列，或指明没有答案。
  answers_not_found:
    cause: "{file} 中没有找到答案，因此不对其数据行评分。以下列未被使用：{columns}。"
    remedy: 如果其中某列是答案，请选择它。使用行模板时，请将该列改为模板中占位符的名称。
  prompt_incomplete:
    cause: 无法确定模型作答时是否需要 {file} 的这部分内容：{columns}。
    remedy: 请选择是否将其加入提示词。
  label_ambiguous:
    cause: 无法确定 {file} 中 label 列的含义。第 {row} 行的值为“{label}”。
    remedy: 请选择一种读法。
  split_unclear:
    cause: 无法确定这是否是训练数据：{files}。
    remedy: 请选择其用途。你的选择会记录在选项 file_splits 中。
  nothing_to_train_on:
    cause: "{name} 的所有数据都被留出或忽略：{files}。"
    remedy: 请添加训练数据，或选择用这些数据训练。
  held_out_unclear:
    cause: "{name} 中没有明确用于验证或测试的文件。其中有：{files}。"
    remedy: 请指定要使用的文件。
  split_missing:
    cause: "{name} 没有 {split} 划分。"
    remedy: 它的划分有：{splits}。
  held_out_files_seen:
    cause: "{files} 的每条提示词都出现在训练数据中，在其上的得分会失真。"
    remedy: 请不使用它，这样会改为留出其他行；或从训练数据中删除它的行。
  validates_on_files:
    cause: 已留出作为验证数据：{files}。
    remedy: 如需用其他行验证，请设置 eval_dataset 或 val_size；如需用这些数据训练，请设置 file_splits。
  validates_on_sample:
    cause: 已留出，并从中随机抽取 {count} 行作为验证数据：{files}。
    remedy: 如需用全部行或其他行验证，请设置 eval_dataset。
  files_held_out:
    cause: 已留出，不参与训练：{files}。
    remedy: 如需在测试数据上为模型评分，请在“评估”中指定 {name}。如需用它们训练，请设置 file_splits。
  columns_same:
    cause: "{column} 列同时被用作提示词和回答。"
    remedy: 请选择两个不同的列。
  shape_unknown:
    cause: 无法确定 {file} 的哪些列是提示词和回答。它的列有：{found}。
    remedy: "请选择相应的列，或在配置中写 columns: {{prompt: NAME, response: NAME}}；纯文本则写 {{text: NAME}}。"
  shape_ambiguous:
    cause: "{file} 有不止一种读法：{readings}。"
    remedy: "请选择相应的列，或在配置中写 columns: {{prompt: NAME, response: NAME}}。"
  rows_dropped:
    cause: "{rows} 行中有 {dropped} 行被跳过。{reasons}。"
    remedy: 可在“数据”页修正或排除它们。该页和 tuneboard check --json 都会列出全部。
  too_many_dropped:
    cause: "{rows} 行中有 {dropped} 行无法使用。{reasons}。"
    remedy: 请修正这些行，或提高 max_dropped_share 以便用其余的行训练。
  tokenizer_unfit:
    cause: "{rows} 行中有 {dropped} 行含有分词器不支持的字符，此模型无法读写。{reasons}。"
    remedy: 请另选模型，例如多语言模型，或 Qwen 这类分词器覆盖所有字符的解码器模型。
  nothing_usable:
    cause: "{rows} 行全都无法使用。{reasons}。"
    remedy: 请修正这些行，并检查读取的列是否正确。
  cutoff_short:
    cause: cutoff_len 为 {cutoff} 时，{rows} 条样本中有 {count} 条放不下。
    remedy: 如果模型支持，请将 cutoff_len 提高到 {needed}，即可完整容纳它们。
  context_short:
    cause: "{rows} 条样本中有 {count} 条超过了模型可接受的 {cutoff} 个 token，最长的有 {needed} 个。"
    remedy: 请选择上下文更长的模型、设置 rope_scaling，或缩短样本。如需只用其余样本训练，请将 long_examples 设为 drop。
  memory_short:
    cause: "{rows} 条样本中有 {count} 条超过了本机内存预计可容纳的 {cutoff} 个 token，最长的有 {needed} 个。"
    remedy: 请改用 LoRA、quantization_bit 4 或更小的模型以节省内存，或将 cutoff_len 设为 {needed} 强行尝试。如需只用其余样本训练，请将 long_examples 设为 drop。
  answers_cut:
    cause: 有 {count} 条回答在 cutoff_len {cutoff} 处被截断，丢失了教模型停止的 EOS token（{where}）。
    remedy: 请提高 cutoff_len（最长的有 {needed} 个 token），或将 long_examples 设为 whole。
  cutoff_held:
    cause: cutoff_len {wanted} 超过了模型的上下文长度，因此改用 {limit}。
    remedy: 请调低该值、设置 rope_scaling，或选择上下文更长的模型。
  validation_takes_all:
    cause: val_size 会留出全部 {total} 条样本，没有样本可用于训练。
    remedy: 请调低该值，或设为 0。
  data_read_otherwise:
    cause: 此任务由较早版本的 Tuneboard 开始，其数据现在得到的 token 已与当时不同。可能是文件被编辑过，或当前版本的读取方式不同。缓存中也没有任务开始时的 token。
    remedy: 如果编辑过文件，请放回原来的文件。否则请用较早的版本恢复任务，或以 {checkpoint} 为模型开始新任务，以保留已学到的内容。
  sweep_data_changed:
    cause: "{name} 在试验 {trial} 读取之后发生了变化，后续试验将无法与之前的比较。"
    remedy: 请放回原来的数据再恢复超参搜索，或开始新的超参搜索。
  data_changed:
    cause: 此任务开始后，数据或模型的分词器发生了变化。
    remedy: 请放回原来的文件再恢复任务，或开始新任务。
  model_folder_missing:
    cause: "{path} 处没有文件夹。"
    remedy: 请给出模型的 config.json 所在的文件夹，或 Hub ID。
  model_unknown:
    cause: 在本地文件夹和 Hugging Face Hub 上都找不到模型 {model}。
    remedy: 请检查拼写，Hub ID 的格式为 owner/name。对于私有模型，请设置 HF_TOKEN 后重启 Tuneboard。
  model_gated:
    cause: 模型 {model} 是受限模型，你没有访问权限。
    remedy: 请到 https://huggingface.co/{model} 接受其条款，然后运行“hf auth login”或设置 HF_TOKEN。
  model_no_revision:
    cause: 模型 {model} 没有版本 {revision}。
    remedy: 请给出它已有的分支、标签或提交，或将 model_revision 留空。
  model_offline:
    cause: 模型 {model} 不是文件夹，缓存中也不完整，且已设置 HF_HUB_OFFLINE。
    remedy: 请检查拼写，或取消 HF_HUB_OFFLINE 以便下载。
  hub_token_lacks_permission:
    cause: 你的细粒度 Hugging Face 令牌无权读取 {name}。
    remedy: 在 https://huggingface.co/settings/tokens 编辑该令牌，授予其读取公开受限（gated）仓库的权限，或改用 Read 类型的令牌。还须在 {url} 接受条款。
  hub_token_invalid:
    cause: Hugging Face Hub 在访问 {name} 时拒绝了你的令牌：令牌有误、已过期或已被撤销。
    remedy: 在 https://huggingface.co/settings/tokens 新建令牌，并运行 "hf auth login"。若设置了 HF_TOKEN，它会优先生效，请修改它并重新启动 Tuneboard。
  hub_access_not_granted:
    cause: "{name} 是受限仓库，你的 Hugging Face 账户尚未获准访问。"
    remedy: 用 "hf auth whoami" 显示的账户在 {url} 接受条款。若已接受，该页面会显示作者是否已批准。
  hub_forbidden:
    cause: Hugging Face Hub 拒绝提供 {name}：{reason}
    remedy: 用令牌所属的账户打开 {url}。若能打开，请检查令牌的权限，以及代理或 HF_ENDPOINT。
  hub_rate_limited:
    cause: 来自此处的请求过多，Hugging Face Hub 暂不提供 {name}。
    remedy: 请五分钟后再试。未登录时同一地址的所有人共用一个限额，请运行 "hf auth login"。
  hub_down:
    cause: Hugging Face Hub 在提供 {name} 时出错：{reason}
    remedy: 请稍后再试，并查看 https://status.huggingface.co 。若设置了 HF_ENDPOINT，可能是该服务器的故障。
  hub_set_gated:
    cause: 数据集 {name} 是受限的，而你尚未登录 Hugging Face Hub。
    remedy: 在 {url} 接受条款，然后运行 "hf auth login" 或设置 HF_TOKEN。
  hub_set_offline:
    cause: 数据 {name} 不是路径，也不在缓存中，而 Hub 已被关闭。
    remedy: 请检查拼写，或取消设置 HF_HUB_OFFLINE 和 HF_DATASETS_OFFLINE 以下载。
  hub_unreachable:
    cause: 获取 {model} 时无法连接 Hugging Face Hub：{reason}
    remedy: 请检查网络后重试，或给出存有该模型的文件夹。
  model_no_config:
    cause: "{model} 没有可读的 config.json，不是 transformers 能加载的模型。"
    remedy: 请选择原始模型；GGUF 文件和适配器不能作为训练的基座。
  model_no_weights:
    cause: "{model} 没有 safetensors 或 PyTorch 格式的权重。"
    remedy: 请选择原始模型，或重新下载。
  model_no_tokenizer:
    cause: "{model} 没有分词器文件。"
    remedy: 请将模型的分词器保存到同一文件夹。
  model_not_causal:
    cause: "{model} 是 {kind} 模型，不能生成文本。"
    remedy: 若要给文本分类，请用 classify 阶段训练它；否则请选择对话模型。
  model_incomplete:
    cause: "{model} 缺少 {count} 个权重，例如 {first}。"
    remedy: 请重新下载，或选择为文本生成而保存的模型。
  model_unloadable:
    cause: 无法加载 {model}：{reason}
    remedy: 请确认其文件完整且是因果语言模型。详情见日志。
  model_needs_code:
    cause: "{model} 需要运行自带的 Python 代码，这些代码将以你的权限执行。"
    remedy: 请先阅读代码，确认可信后再设置 trust_remote_code。
  remote_code_forbidden:
    cause: 此面板不运行模型自带的代码或奖励文件。
    remedy: 请关闭 trust_remote_code、改用终端，或加上 --allow-remote-code 启动面板。
  unknown_target:
    cause: 模型中没有名为 {target} 且可用 LoRA 训练的线性层。
    remedy: 可选的有：{known}。
  tokenizer_no_offsets:
    cause: 模型没有快速分词器（fast tokenizer），无法通过 token 偏移量区分回答和提示词。
    remedy: 请选择该模型带有 tokenizer.json 的副本。
  tokenizer_no_end:
    cause: 模型的分词器没有 EOS token，模型将无法学会停止。
    remedy: 请在其 tokenizer_config.json 中设置 eos_token，或另选模型。
  template_missing:
    cause: "{path} 处没有模板文件。"
    remedy: 请检查路径。
  template_unknown:
    cause: 没有名为 {name} 的内置对话模板。
    remedy: 请从 {known} 中选择，或给出 .jinja 文件，或留空以使用模型自带的模板。
  template_syntax:
    cause: 对话模板第 {line} 行不是合法的 Jinja：{reason}
    remedy: 请修正该行。
  end_token_trained:
    cause: 模型从未学过它的 EOS token {token}，因此该 token 的嵌入会随适配器一起训练。
    remedy: 部署前请先导出此任务；有些推理服务无法加载这类适配器。
  base_file_changed:
    cause: "{model} 中的模型已不是训练此任务时所用的模型：{file} 中的 {key} 已改变。"
    remedy: 请放回原来的文件，或开始新任务。对于 Hub 模型，删除其缓存副本即可重新下载。
  base_value_changed:
    cause: "{model} 中的模型已不是训练此任务时所用的模型：{file} 中的 {key} 原为 {before}，现为 {after}。"
    remedy: 请改回原来的值，或开始新任务。对于 Hub 模型，删除其缓存副本即可重新下载。
  outputs_changed:
    cause: 任务现在加载后的 logits 与训练时相差 {difference}，而容许值仅为 {allowed}。
    remedy: 其文件、基座模型或某个库在此期间发生了变化。请还原这些文件，或 run.json 中列出的版本。
  base_changed:
    cause: "{model} 中的权重不是训练此任务的适配器时所用的权重。"
    remedy: 请放回原来的权重，或开始新任务。
  no_compiler:
    cause: 在此 GPU 上训练需要 C 编译器和 Python 头文件，目前缺少其中之一。
    remedy: 请安装（Debian 和 Ubuntu 上为 gcc 和 python3-dev），然后恢复任务。
  template_runs_away:
    cause: 对话模板运行超过 {seconds} 秒、嵌套过深，或生成的文本远多于输入。
    remedy: 请检查其中是否有过大的循环或重复，或用 chat_template 另选一个。
  template_broken:
    cause: 连简单的一问一答也无法套用模板：{reason}。
    remedy: 请修正模板，或用 chat_template 另选一个。
  template_drops_answer:
    cause: 对话模板遗漏了问题或回答。
    remedy: 请修正模板，或用 chat_template 另选一个。
  plain_template:
    cause: 模型没有对话模板，因此使用一个简单模板，并随结果一起保存。
    remedy: 使用结果时，请通过 apply_chat_template 构造提示词。可用 chat_template 另选模板。
  system_shared:
    cause: 所有对话的系统提示词都相同，因此将其作为任务的系统提示词：“{system}”
    remedy: 无需处理。对话没有系统提示词时，“对话”、serve、“评估”和导出的模型都会使用它。
  system_in_user:
    cause: 模型的对话模板没有放置系统提示词的位置，因此将其放在第一条用户消息的开头。
    remedy: 使用模型时也请放在该处。Tuneboard 的对话和导出都是这样做的。
  not_a_run:
    cause: "{path} 不是 Tuneboard 训练任务的文件夹。"
    remedy: 请查看 tuneboard runs。
  run_unknown:
    cause: 工作区 {workspace} 中没有任务 {run}。
    remedy: 请查看 tuneboard runs，或给出任务文件夹的路径。
  run_unknown_near:
    cause: 没有任务 {run}。
    remedy: 是否想写 {nearest}？
  run_ambiguous:
    cause: 有多个任务名为 {run}。
    remedy: 请给出其中一个的文件夹：{paths}
  not_running:
    cause: "{run} 未在运行，其状态为 {state}。"
    remedy: 无需中止。
  still_running:
    cause: "{run} 或它的导出仍在运行。"
    remedy: 请等待其结束，或先中止。
  already_finished:
    cause: "{run} 已经完成。"
    remedy: 如需训练更久，请克隆它并增加训练轮数。
  other_host:
    cause: "{run} 正在 {host} 上运行。"
    remedy: 请在那台机器上中止它。
  record_restored:
    cause: "{path} {damage}。已改用其最近一份完好的副本。"
    remedy: 无需处理。下次更改时，损坏的文件会保留在旁边，文件名前加 damaged-。
  record_rebuilt:
    cause: "{path} {damage}。已根据其残余内容和其他文件重建。"
    remedy: 备注和警告可能丢失，训练后基座模型的变化也可能无法察觉。下次更改时，损坏的文件会保留在旁边，文件名前加 damaged-。
  record_lost:
    cause: "{path} {damage}。其他文件不足以重建它。"
    remedy: 请修复该文件或从备份还原；或删除此项后重新开始。
  folder_read_only:
    cause: "{path} 是只读的。"
    remedy: 其中的任务可以列出、查看、对话，以及导出到其他文件夹。如需其他操作，请将其设为可写，或使用副本。
  best_trial_deleted:
    cause: 最佳试验 {name} 已被删除，其得分为 {score}。
    remedy: 排行榜保留了它的取值，可以重新训练。
  newer_format:
    cause: "{run} 由更新版本的 Tuneboard 创建。"
    remedy: 请升级 Tuneboard。
  interrupted:
    cause: 任务的进程消失了。可能是机器重启过，或进程被终止。
    remedy: 点击“恢复”可从最新的检查点继续。
  worker_killed:
    cause: 工作进程被终止（SIGKILL）。这多半是系统内存不足（OOM）所致。
    remedy: 请关闭其他程序后恢复任务。如果再次发生，请换用更小的模型或调低 cutoff_len。
  worker_crashed:
    cause: 工作进程崩溃（{signal}）。
    remedy: 点击“恢复”可从最新的检查点继续。如果再次崩溃，日志中可能会指出是哪个库。
  worker_exited:
    cause: 工作进程以状态码 {status} 退出，未说明原因。
    remedy: 请查看日志末尾。
  out_of_memory:
    cause: 任务耗尽了内存或显存（OOM）。
    remedy: 请关闭其他程序后恢复任务；或改用 LoRA、quantization_bit 4 或更小的模型。
  example_too_large:
    cause: 一条 {tokens} 个 token 的样本，即使单独计算且所有层都启用梯度检查点，内存或显存也放不下（OOM）。
    remedy: 请调低 cutoff_len、关闭其他程序，或改用 LoRA、quantization_bit 4 或更小的模型。
  fast_path_unsupported:
    cause: 快速路径不支持此模型（{reason}）。
    remedy: 任务改用标准路径，速度较慢，学习效果相同。
  fast_path_leaks:
    cause: 在此模型中，同一微批次内的样本会互相看到。
    remedy: 任务改用标准路径，速度较慢，但能隔离样本。
  fast_path_differs:
    cause: 在一小批数据上，快速路径与标准路径的结果不一致。损失的相对差异为 {loss}，梯度的相对差异为 {gradient}。
    remedy: 任务改用标准路径，速度较慢。
  fast_path_failed:
    cause: "快速路径在任务运行中出错（{reason}）。"
    remedy: 该步已在标准路径上重新计算，任务继续使用标准路径。速度较慢，学习效果相同。
  vllm_failed:
    cause: 未使用 vLLM（{reason}）。
    remedy: 改由 Tuneboard 自带的引擎生成。如需从一开始就跳过 vLLM，请设置 TUNEBOARD_VLLM=0。
  fast_path_restart:
    cause: "快速路径在任务运行中出错（{reason}）。"
    remedy: "任务会从最近的检查点起改用标准路径继续，速度较慢，但学到的内容相同。多机运行时，请手动继续。"
  fast_path_bypassed:
    cause: extra_args 中的 {key} 需要 TRL 自身的计算方式。
    remedy: 任务改用标准路径，速度较慢。
  no_cuda_graphs:
    cause: 未使用 CUDA 图（{reason}）。
    remedy: 任务将在不使用 CUDA 图的情况下继续。速度较慢，学习效果相同。
  shift_attn_needs_fast_path:
    cause: 移位稀疏注意力需要快速路径，但该模型、其数据或某个选项导致无法使用快速路径。
    remedy: 请关闭 shift_attn。或者保持 fast_path 开启、flash_attn 为 auto，并且不使用图像、分片权重、device_map、NEFTune、提示微调或动态 RoPE。
  shift_attn_dropped:
    cause: 任务已退出快速路径，而标准路径不支持移位稀疏注意力。
    remedy: 任务将使用完整注意力继续，结果精确，但耗时更长。
  not_compiled:
    cause: 无法编译模型。{reason}
    remedy: 任务以不编译的方式继续，速度较慢，学习效果相同。
  extra_missing:
    cause: 此功能需要 {package}，但尚未安装。
    remedy: 安装命令：pip install 'tuneboard[{extra}]'
  disk_full:
    cause: 磁盘已满。
    remedy: 请释放空间，然后恢复任务或重试。已保存的检查点是完好的。
  disk_too_small:
    cause: 磁盘空间不足以运行此任务。检查点和结果需要 {needed} GiB，而可用空间为 {free} GiB。
    remedy: 请释放空间后恢复任务；或调低 save_total_limit，或将 output_dir 设到其他磁盘。
  float16_left:
    cause: 此模型的激活值超出了 float16 的上限 65,504。
    remedy: 改用 {dtype} 计算；在不支持 bfloat16 的 GPU 上会更慢。
  float16_overflows:
    cause: "{key} 要求使用 float16，但此模型的激活值超过 65,504，会溢出。"
    remedy: 将 {key} 保持为 auto，运行会自行选择可用的精度。
  float16_overflowed_step:
    cause: 在第 {step} 步，模型的数值超出了 float16 的上限 65,504。
    remedy: 请关闭 fp16，且不要将任何 dtype 设为 float16，然后重新开始。若仍失败，才是学习率过高。该步之前的检查点会保留。
  float16_overflowed_answer:
    cause: 模型在生成此回答的途中发生了 float16 溢出。
    remedy: 请再问一次。此后将使用范围更大的 dtype 计算。
  engine_failed:
    cause: 连续批处理不适用于该模型（{reason}）。
    remedy: 改用 transformers 的 generate 来回答。速度较慢，回答相同。
  export_overflows:
    cause: 此模型的激活值在 float16 下会溢出，以该精度导出会给出错误的回答。
    remedy: 请将 export_dtype 设为大小相同的 bfloat16，或 float32。
  not_finite:
    cause: 训练在第 {step} 步发散：损失或权重不再是有限值（NaN）。
    remedy: 请用远低于 {rate} 的 learning_rate 重新开始。该步之前的检查点会保留。
  unexpected:
    cause: 发生了意外错误：{error}
    remedy: 日志中的调用栈指出了出错位置。请向我们报告此问题。
  checkpoint_damaged:
    cause: 第 {step} 步的检查点已损坏或未写完，因此任务从更早的位置继续。
    remedy: 这些步会重新训练。该检查点的残余文件在 {path} 中。
  advice_diverging:
    cause: 训练正在发散：{metric}从第 {step} 步的 {before} 变为 {now}。
    remedy: 重试会用相同的数据行开始新任务，学习率由 {old_rate} 改为 {rate}。当前任务到此结束，并会保留。
  advice_not_finite:
    cause: 训练在第 {step} 步发散：损失或权重已不是有限数（NaN）。
    remedy: 重试会用相同的数据行开始新任务，学习率由 {old_rate} 改为 {rate}。当前任务会保留。
  advice_overfitting:
    cause: 任务正在过拟合：{metric}从第 {step} 步的 {before} 变为 {now}。
    remedy: 可在此停止，并以第 {kept} 步的检查点作为其模型。之后仍可恢复训练。
  advice_overfitted:
    cause: 任务已过拟合：{metric}从第 {step} 步的 {before} 变为 {now}。
    remedy: 请以第 {kept} 步的检查点作为其模型。最后一步的检查点会保留。
  advice_overfitted_in_use:
    cause: 任务已过拟合：{metric}从第 {step} 步的 {before} 变为 {now}。
    remedy: 其模型已是第 {kept} 步的检查点，无需处理。
  advice_overfitted_choose:
    cause: 任务已过拟合：{metric}从第 {step} 步的 {before} 变为 {now}。
    remedy: 其结果无法替换。评估、预测或导出时请选择检查点 {kept}。
  advice_overfitted_not_kept:
    cause: 任务出现过拟合：{metric}从第 {step} 步的 {before} 变为 {now}。
    remedy: 当时的检查点没有保留。请减少训练轮数，或让 keep_best_checkpoint 保持为 auto。
  advice_unconverged:
    cause: 任务尚未收敛：{metric}从第 {step} 步的 {before} 变为 {now}，且仍在改善。
    remedy: 用相同的数据行新训练 {length}，效果很可能更好。当前任务会保留。
  no_such_advice:
    cause: "{run} 目前没有这条建议可供采纳。"
    remedy: 建议会随曲线变化，请重新查看该任务。
  result_needed:
    cause: "{other} 基于 {run} 的结果，因此该结果无法替换。"
    remedy: 评估、预测或导出时请选择检查点 {step}。
  data_changed_since:
    cause: "{run} 的数据在训练后已更改，新任务留出的数据行会不同。"
    remedy: 请将数据恢复原样；或克隆该任务，用当前的数据训练。
  got_worse:
    cause: 验证损失从 {first} 升至 {last}，模型很可能比原来更差。
    remedy: 请尝试降低学习率、减少训练轮数或增加样本。
  overfitted:
    cause: 验证损失在第 {step} 步最低（{best}），结束时为 {last}，这是过拟合的迹象。
    remedy: 请导出该步附近的检查点，或减少训练轮数。
  diverged:
    cause: 损失从 {first} 升至 {last}，模型很可能比原来更差。
    remedy: 请尝试降低学习率。
  needs_run:
    cause: 未选择任务，或任务已被删除。
    remedy: 请从列表中选择一个。
  no_weights_yet:
    cause: "{run} 既没有结果，也没有检查点。"
    remedy: 请等它继续训练，或恢复该任务。
  no_such_checkpoint:
    cause: 第 {step} 步没有完整的检查点。
    remedy: 以下各步有检查点：{steps}
  checkpoint_gone:
    cause: 第 {step} 步的检查点已损坏或已被移除。
    remedy: 请另选一个。
  run_unfinished_best:
    cause: 任务尚未完成。使用其第 {step} 步的检查点，它的验证结果好于最新的第 {newest} 步。
    remedy: 如需其他权重，请选择检查点。如需最终结果，请先让任务完成。
  run_unfinished:
    cause: 任务尚未完成，因此使用其第 {step} 步的检查点。
    remedy: 如需最终结果，请先让任务完成。
  export_unloadable:
    cause: 导出的文件无法重新加载。{reason}
    remedy: 未保留任何文件。请检查磁盘后重试。
  export_differs:
    cause: 导出模型与训练后模型的 logits 相差 {difference}，而容许值仅为 {allowed}。
    remedy: 未保留任何文件。任务文件夹中的适配器仍可通过 PEFT 使用。
  export_scores_differ:
    cause: 导出模型的概率与训练后的模型相差 {difference}，而允许的差异只有 {allowed}。
    remedy: 未保留任何文件。请以 float32 或其他格式导出。
  no_stock_classifier:
    cause: transformers 中没有能容纳此模型的 {kind} 架构序列分类器。
    remedy: 请用 format=onnx 导出。
  onnx_untraceable:
    cause: 此 {kind} 模型无法转换为 ONNX：{reason}
    remedy: 请以其他格式导出。
  classifier_not_for_vllm:
    cause: 分类器的适配器没有可供 vLLM 使用的形式。
    remedy: 请关闭此选项，或导出为合并模型。
  export_is_base:
    cause: 导出模型的表现与基座模型相同，而不像训练后的模型。合并时丢失了适配器，很可能是舍入所致。
    remedy: 未保留任何文件。任务文件夹中的适配器仍可通过 PEFT 使用。
  adapter_idle:
    cause: 适配器对 logits 的改变不超过舍入误差，导出的模型与基座模型几乎没有区别。
    remedy: 请延长训练或提高学习率。
  export_gone:
    cause: 此次导出的文件已不在 {path} 中。
    remedy: 请重新导出。
  export_changed:
    cause: "{path} 中的文件在此次导出之后被改动或替换过。"
    remedy: 请重新导出到新文件夹。
  export_out_of_reach:
    cause: "{path} 指向此面板可读取的文件夹之外。"
    remedy: 请直接到该处取用文件，或在启动面板时用 --allow 指定该文件夹。
  export_promised:
    cause: 另一个作业即将写入 {path}。
    remedy: 请另选文件夹，或等待该作业结束。
  export_in_own_folder:
    cause: Tuneboard 在 {path} 中存放着其他内容。
    remedy: 请在 {exports} 中或工作区之外选择一个新文件夹。
  template_differs_with_tools:
    cause: 对于含工具或推理过程的对话，导出的对话模板生成的提示词与“对话”页不同。
    remedy: 其他对话不受影响。这类对话请使用 tuneboard serve。
  llama_differs_with_tools:
    cause: 对于含工具或推理过程的对话，llama.cpp 生成的提示词与“对话”页不同。
    remedy: 其他对话不受影响。这类对话请使用 tuneboard serve 或合并模型。
  ollama_reorders_tools:
    cause: 在交给模板之前，Ollama 会将工具的形参和调用的实参按名称排序，并丢弃 default 等 schema 键。
    remedy: 如果你的工具有多个参数，请在 Ollama 中试用，或改用会保持原样的 llama-server。
  ollama_has_no_tools:
    cause: Modelfile 无法像此对话模板那样写入工具，因此 Ollama 会拒绝带工具的请求。
    remedy: 请使用直接运行该模板的 llama-server，或以 tools_prompt=hermes 训练。
  export_prompt_differs:
    cause: 导出的分词器对同一问题的分词结果与训练时不同。
    remedy: 未保留任何文件。请附上模型名称向我们报告。
  no_adapter:
    cause: 此任务训练的是模型自身的权重，因此没有适配器。
    remedy: 请导出为合并模型或 GGUF。
  vllm_takes_no_rows:
    cause: 此适配器修改了基座模型已有 token 的嵌入，vLLM 格式无法保存这种修改。
    remedy: 请导出为合并模型，vLLM 可直接加载。
  no_quantizer:
    cause: "{type} 类型需要 llama.cpp 的 llama-quantize，但它不在 PATH 中。"
    remedy: 请安装 llama.cpp，或选择 f16 或 q8_0。
  gguf_needs_converter:
    cause: Tuneboard 自带的 GGUF 写入器不支持 {what}。
    remedy: 请在启动 Tuneboard 前将 {variable} 设为 llama.cpp 的 convert_hf_to_gguf.py 的路径，或导出为合并模型。
  gguf_unverifiable:
    cause: 此模型的 GGUF 只能由 llama.cpp 校验，而 llama-server 不在 PATH 中。
    remedy: 请运行 conda install -c conda-forge llama.cpp 或 brew install llama.cpp，然后重新导出。
  gguf_not_loaded:
    cause: llama-server 无法加载此 GGUF。其输出在该任务的 running_log.txt 中。未保留任何文件。
    remedy: 请将 llama.cpp 更新到 b9222 或更高版本、释放一些内存，或导出为合并模型。
  gguf_context_too_short:
    cause: llama.cpp 运行此模型时最多支持 {length} 个 token，而该运行的样本更长。
    remedy: 请导出为合并模型。
  gguf_trained_on_images:
    cause: 该运行使用了图像训练，而 GGUF 导出只包含语言模型。
    remedy: 请导出为合并模型或适配器，它们会保留视觉编码器。
  gguf_text_only:
    cause: 此 GGUF 只包含语言模型。即使该运行或之前的运行用图像或音频训练过，它也不接受这些输入。
    remedy: 如需保留这些能力，请导出为合并模型或适配器。
  ollama_other_rope:
    cause: Ollama 计算 Qwen3 的 YaRN 的方式与训练时不同，回答可能变差。
    remedy: 请使用 llama-server，它的计算方式与训练时相同。
  ollama_own_prompt:
    cause: 对于此架构，Ollama 会忽略 Modelfile 的模板并自行生成提示词，该提示词与训练时不同。
    remedy: 请使用直接运行该模板的 llama-server。在 Ollama 中，除非模型经过推理训练，否则请关闭 think，并用自己的问题试一试。
  program_failed:
    cause: "{program} 运行失败。"
    remedy: 其输出在该作业的 running_log.txt 中。未保留任何文件。
  llama_tokens_differ:
    cause: llama.cpp 对测试对话的分词结果与 transformers 不同，回答质量可能下降。
    remedy: 请用你自己的问题试用该文件，或改为部署合并模型。
  llama_answer_differs:
    cause: llama.cpp 的回答是 {theirs!r}，而 transformers 的回答是 {ours!r}。
    remedy: 候选很接近时，舍入可能改变结果，低精度类型中更常见。如果回答明显变差，请导出为 f16。
  modelfile_differs:
    cause: 对话模板不只是在每条消息前后加上固定文字，Modelfile 无法照此处理。
    remedy: 对于单个问题，Ollama 的提示词是正确的；带系统提示词或在后续轮次中则可能不同。llama-server 会直接使用该模板。
  bad_repository:
    cause: "{repository} 不是合法的仓库名称。"
    remedy: 请写成 owner/name，只使用英文字母、数字、点、连字符和下划线。
  no_token:
    cause: 推送需要 Hugging Face 令牌，但目前没有。
    remedy: 请运行 hf auth login，或在启动 Tuneboard 前设置 HF_TOKEN。令牌需要写入权限。
  repository_public:
    cause: "{repository} 已存在且是公开的，推送的内容不会是私有的。"
    remedy: 请另选名称，或关闭 hub_private_repo。
  push_refused:
    cause: 无法创建仓库：{reason}
    remedy: 请检查网络、所有者名称，以及令牌是否有写入权限。
  push_failed:
    cause: 导出已完整保存在 {path}，但推送失败：{reason}
    remedy: 请用 hf upload 推送该文件夹，或重新导出。
  needs_validation:
    cause: 此任务没有验证数据，{key} 不起作用。
    remedy: 请设置 val_size 或 eval_dataset。
  best_lost:
    cause: 最佳检查点（第 {step} 步）已损坏或已被移除。
    remedy: 任务改以最后一步为结果。
  against_itself:
    cause: "{name} 不能与自身对比。"
    remedy: 请指定其他任务、它的某个检查点或一个模型。
  against_other_kind:
    cause: "{name} 和 {other} 的输出类型不同，无法用同一指标评分。"
    remedy: 奖励模型请与奖励模型对比，其他任务请与能作答的任务或模型对比。对于导出的分类器，请指定它的任务。
  against_other_template:
    cause: "{name} 和 {other} 训练时使用的行模板不同，无法判断哪些行两者都未见过。"
    remedy: 请用同一个新文件分别评估，再到“任务”页对比这两个任务。
  against_other_layout:
    cause: "{other} 训练时的提示词由其他列拼接而成。这里按 {name} 的方式向它提问，它见过的行可能无法被识别。"
    remedy: 为得到公平的结果，请再用同一个新文件分别评估。
  against_reads_nothing:
    cause: "{other} 无法读取这些行中的任何一行。"
    remedy: 请用不超出其上下文长度的行来对比；若它不接受图像，这些行也不能带图像。
  nothing_held_out:
    cause: "{name} 没有可供评估的留出数据。"
    remedy: 请将一个未用于训练的样本文件指定为 eval_dataset。
  held_out_changed:
    cause: 此任务没有保存其留出数据。数据已发生变化，或现在的读取方式不同，因此无法找回。
    remedy: 请还原数据，或将另一个样本文件指定为 eval_dataset。
  nothing_to_evaluate:
    cause: 所有行都无法使用。
    remedy: 原因见警告。
  loss_cut:
    cause: 有 {count} 行的损失只涵盖前 {cutoff} 个 token。
    remedy: 其他得分按完整的参考答案计算。
  seen_in_training:
    cause: "{rows} 条提示词中有 {count} 条也出现在训练数据中。"
    remedy: 微调模型的得分会偏高。请用它未见过的数据行评估。
  loss_not_finite:
    cause: 某个模型的损失不是有限值（NaN 或 inf）。
    remedy: 其权重已损坏，或在 float16 下溢出。请尝试其他检查点。
  measure_worse:
    cause: "{measure} 变差了，从 {base} 变为 {tuned}。"
    remedy: 采信结论之前，请先查看回答。
  forgetting:
    cause: 通用文本损失从 {base} 升至 {tuned}，模型在训练目标之外的能力有所下降（灾难性遗忘）。
    remedy: 如果需要这些能力，请在数据中混入通用样本，或降低学习率、减少训练轮数。
  text_unusable:
    cause: 索引为 {index} 的文本无法分类：{reason}。
    remedy: 请去掉它，或换成一段文本。
  bad_conversation:
    cause: 无法回答此对话：{reason}。
    remedy: 发送的每条消息都须有角色和文本，且至少有一条来自用户。
  conversation_too_long:
    cause: 对话有 {tokens} 个 token，而模型的上下文长度是 {limit} 个。
    remedy: 请开始新对话，或缩短对话。
  chat_idle:
    cause: 已有 {minutes} 分钟没有消息，模型已被卸载以释放内存。
    remedy: 发送下一条消息时会重新加载。
  chat_busy:
    cause: "{name} 正在另一个标签页中回答。"
    remedy: 请等它结束后重试。消息会自动排队等待。
  chat_unloaded:
    cause: 模型未加载。
    remedy: 请重新发送消息。
  serve_needs_key:
    cause: 在 {host} 上提供服务时，任何能访问此机器的人都可以使用该模型。
    remedy: 请设置 TUNEBOARD_API_KEY，或在 127.0.0.1 上提供服务。
  system_has_control_token:
    cause: 任务的系统提示词含有某个控制 token 的文本。训练时将其作为普通文本处理，但其他程序会将其读作该 token。
    remedy: 请使用同样按普通文本处理的 tuneboard serve，或去掉该文本后重新训练。
  trained_without_chat:
    cause: 此任务的训练数据使用自有格式，对话模板不会生成这种格式。
    remedy: 模型在对话中可能回答不佳。请按训练数据的格式输入纯文本，或设置与之匹配的 chat_template。
  pissa_conflict:
    cause: PiSSA 会改变基座模型的权重，不能与 {key} 同时使用。
    remedy: 请关闭两者之一。
  low_rank_optimizer:
    cause: "{optim} 节省的是训练模型自身权重时的内存，而适配器不训练这些权重。"
    remedy: 请将 finetuning_type 设为 full 或 freeze，或另选优化器。
  no_linear_layers:
    cause: "{optim} 作用于线性层，而参与训练的层都不属于这一类。"
    remedy: 请另选优化器。
  prompt_adds_no_tokens:
    cause: 软提示无法学习新增 token 的嵌入。
    remedy: 请删除 add_special_tokens，或改用 LoRA。
  nothing_unfrozen:
    cause: 既没有可训练的层，也没有 additional_target，不会训练任何参数。
    remedy: 请将 freeze_trainable_layers 设为 1 或更大。
  too_many_layers:
    cause: 要训练 {count} 层，而模型只有 {layers} 层。
    remedy: 请调低 freeze_trainable_layers，或进行全参数训练。
  tuner_refuses:
    cause: 此方法不适用于该模型：{reason}
    remedy: 请更换方法或修改其设置。
  end_token_stays:
    cause: 模型从未学过它的 EOS token {token}，软提示也无法教会它，因此回答可能停不下来。
    remedy: 请改用 LoRA，或从对话模型开始训练。
  prompt_cannot_merge:
    cause: 软提示无法合并到模型权重中。
    remedy: 请导出为适配器。
  vllm_takes_lora:
    cause: vLLM 格式只能保存普通的 LoRA 矩阵，而此适配器还有其他内容。
    remedy: 请导出为合并模型，或供 PEFT 使用的适配器。
  model_quantized:
    cause: "{model} 已用 {method} 量化，这里无法在其上训练适配器。"
    remedy: 请选择原始模型，并设置 quantization_bit 以节省内存。
  model_is_adapter:
    cause: "{path} 中是一个未注明基座模型的适配器。"
    remedy: 请将基座模型指定为模型，并将此文件夹指定为 adapter_name_or_path。
  ppo_gone:
    cause: Tuneboard 用于训练的 TRL 已移除 PPO。
    remedy: 请使用 grpo 或 rloo 阶段。两者都接受 reward_model，且不需要价值模型。
  kto_needs_batch:
    cause: KTO 用同一步中的其他回答来估计 KL 项，而现在每步只有一条。
    remedy: 请将批大小提高到 2 或更大，8 更好。
  prompt_not_online:
    cause: 软提示不适用于 {stage}，因为填充会夹在软提示和问题之间。
    remedy: 请改用 LoRA。
  reward_needs_consent:
    cause: 奖励文件 {path} 是 Python 代码，将以你的权限执行。
    remedy: 如果信任它，请开启 trust_remote_code。
  file_missing:
    cause: 文件 {path} 不存在。
    remedy: 请检查路径。
  unknown_reward:
    cause: reward_weights 中的 {name} 不是此任务的奖励之一。
    remedy: 可用的有：{known}。
  no_reward_function:
    cause: 奖励文件中没有名称含 reward 且接受 completions 参数的函数。
    remedy: "请定义一个，例如：def reward(completions, references): return [...]"
  bad_rewards:
    cause: "{name} 没有返回 {count} 个有限数值（每条回答一个）。"
    remedy: 请返回一个列表，为 completions 的每一项给出数值或 None。
  reward_fails:
    cause: "{name} 在第 {line} 行出错：{reason}"
    remedy: 请修正奖励文件。如果任务还没有检查点，“恢复”会使用修正后的文件；否则请“克隆”该任务。
  not_a_reward_model:
    cause: "{name} 不是 rm 阶段的任务。"
    remedy: 请用偏好对训练一个，再给出其名称或文件夹。
  no_signal:
    cause: 有 {share} 的提示词，其所有回答得到的奖励都相同，优势为零，模型从中学不到东西。
    remedy: 请使用模型有时能拿到的奖励、增加每条提示词的回答数，或先做监督微调。
  one_label:
    cause: 所有训练数据行的标签都是 {label}，没有可区分的类别。
    remedy: 请添加带有其他标签的行，或将标签所在的列选为回答列。
  not_labels:
    cause: 这些回答不是标签：{rows} 行中有 {distinct} 种不同的回答，且大多只出现一次，例如 {examples}。
    remedy: 请将标签所在的列选为回答列，并为每个标签提供多行数据。若一个单元格含多个标签，请设置 label_separator。若要学习写出这类回答，请使用 sft 阶段。
  labels_not_trained:
    cause: 部分验证数据行的标签在训练数据中没有出现：{labels}（共 {count} 处：{where}）。这些行按答错计。
    remedy: 请添加带有这些标签的训练数据行，或更正其拼写。
  labels_rare:
    cause: 部分标签的训练数据少于 {least} 行：{labels}（共 {count} 个）。
    remedy: 请为它们添加数据行；若是拼写错误，请更正。
  labels_merged:
    cause: 部分标签与另一标签只有大小写或空格之差，已视为同一标签：{labels}。
    remedy: 如果它们本应不同，请重命名。否则可在“数据”页的“检查”中统一写法。
  blank_labels:
    cause: 回答为空的行会按“不属于任何标签”来训练（共 {count} 行：{where}）。
    remedy: 如果它们只是尚未标注，可在“数据”页的“检查”中排除，或运行 tuneboard check --cure blank_labels。
  texts_cut:
    cause: 超过 {cutoff} 个 token 的文本会被截断，只读取开头部分（共 {count} 条：{where}）。
    remedy: 若要读取全部 {needed} 个 token，请调高 cutoff_len，或选择上下文更长的模型，例如 ModernBERT。
  classifier_takes_no_prompt:
    cause: 分类器不能以软提示方式训练。
    remedy: 请使用 lora、full 或 freeze 方法。
  classifier_not_finite:
    cause: 分类器的得分不是数值。其权重已发散，或在 float16 下溢出。
    remedy: 请使用更早的检查点，或降低学习率、或将 dtype 设为 float32 后重新训练。
  classifier_cannot_stream:
    cause: 分类器必须在开始前知道全部标签，因此无法用流式数据训练。
    remedy: 请关闭 streaming。若只想用大型数据集的一部分训练，请设置 max_samples。
  one_verdict:
    cause: 所有回答的标签都相同，而 KTO 同时需要好回答和差回答。
    remedy: 请补充另一类回答；如果只有好回答，请使用 sft 阶段。
  data_not_for_stage:
    cause: "{file} 中是{held}，而 {stage} 阶段需要{needed}。"
    remedy: 请另选阶段或文件，或在 columns 中指明各列的角色。
  characters_lost:
    cause: 此模型的分词器会丢失 {count} 条样本中的少量字符，例如提示词中的表情符号或回答中的换行（{where}）。
    remedy: 模型既读不到也写不出这些字符。如果它们很重要，请另选模型。
  processor_differs:
    cause: 此模型的处理器不会把图像 token 放在占位符所在的位置，因此无法为其生成标签。
    remedy: 请另选视觉模型。
  no_tiles:
    cause: "{model} 的处理器没有 do_image_splitting。"
    remedy: 请保持为 auto，并通过调低 image_max_pixels 来减少 token。
  hqq_on_one_device:
    cause: 用 HQQ 量化的模型无法拆分到多个设备上。
    remedy: 请去掉 device_map，或将 quantization_method 设为 bnb。
  only_eight_bits:
    cause: "{method} 仅在 8 位时可用于训练。"
    remedy: 请将 quantization_bit 设为 8，或将 quantization_method 设为 bnb。
  needs_cuda:
    cause: "{key} {value} 需要 NVIDIA GPU，而此任务没有。"
    remedy: 请去掉该选项，或换一台机器。
  no_rope:
    cause: "{kind} 模型没有可扩展的旋转位置编码（RoPE）。"
    remedy: 请去掉 rope_scaling。
  rope_scaled:
    cause: 此模型已通过 {kind} RoPE 缩放扩展到 {limit} 个 token。
    remedy: 请去掉 rope_scaling，并让 cutoff_len 不超过该长度。
  bad_memory_limit:
    cause: 设备 {device} 的 max_memory 不能为 {size}。
    remedy: "请写出 GPU 编号或 cpu，以及带单位的大小，例如 {{0: 20GiB}}。"
  does_not_fit:
    cause: 设备放不下模型的权重，而卸载到别处的部分无法训练。
    remedy: 请提高 max_memory、量化基座模型，或选择更小的模型。
  modelscope_refuses:
    cause: 未能从 ModelScope 获取 {model}：{reason}
    remedy: 请到 ModelScope 核对 ID 和版本。私有模型需要 MODELSCOPE_API_TOKEN。
  vision_takes_no_prompt:
    cause: 软提示无法放在 {model} 的图像之前。
    remedy: 请改用 LoRA。
  quantized_needs_adapter:
    cause: "{model} 已用 {method} 量化，无法训练其自身的权重。"
    remedy: 请改用 LoRA，或选择原始模型。
  already_quantized:
    cause: "{model} 已用 {method} 量化，而 {key} 需要未量化的权重。"
    remedy: 请去掉 {key}，或选择原始模型。
  quantized_cannot_merge:
    cause: 基座模型本身已用 {method} 量化，合并时适配器会因舍入而丢失。
    remedy: 请导出为适配器。
  scorer_cannot_talk:
    cause: "{run} 是奖励模型，只给回答打分，不生成回答。"
    remedy: 请评估它，或将其指定为 grpo 或 rloo 任务的 reward_model。
  input_gone:
    cause: 任务 {run} 需要 {path}（其 {key}），但它不存在。
    remedy: 请在任务页面上指明它现在的位置，或运行：tuneboard relocate {quoted} NEW_PATH
  relocation_missing:
    cause: "{path} 处没有任何内容。"
    remedy: 请给出文件或文件夹现在的路径。
  nothing_to_relocate:
    cause: 此工作区中没有已停止的任务或超参搜索引用 {path} 或其下的内容。
    remedy: 请按任务提示信息中的写法给出路径。来自别处的任务，请先用 tuneboard open 加入列表。
  adapted_to_machine:
    cause: 本机没有任务开始时所用的设备，因此改用以下设置继续：{changes}。
    remedy: 每一步的样本与之前相同。损失的末几位可能不同。
  state_is_sharded:
    cause: "{run} 的检查点由 {kind} 按 {count} 块 GPU 保存，而本机没有这些 GPU。"
    remedy: 请在具备条件的机器上恢复。在本机可以评估或导出其检查点，或以它为起点开始新任务。
  state_not_packed:
    cause: "{run} 的迁移包含有权重，但没有优化器状态，因此无法从中恢复任务。"
    remedy: 请评估或导出其检查点，或以它为起点开始新任务。如需恢复，请复制任务的整个文件夹。
  code_withheld:
    cause: 任务 {run} 所在的迁移包要求运行代码，打开时未启用这些代码：{keys}。
    remedy: 如需恢复任务或使用这些代码，且你信任其制作者，请加上 --trust-remote-code 重新打开迁移包。
  foreign_not_packed:
    cause: 任务 {run} 只是对 LLaMA-Factory 文件夹 {path} 的引用。
    remedy: 请复制该文件夹，并在另一台机器上打开。
  not_in_pack:
    cause: "{path} 不在迁移包中。它可能已不存在、超出页面可访问的范围、是公开资源、是 pickle 文件，或按你的要求被略去。"
    remedy: 请自行将其复制到另一台机器，并在那里用 tuneboard relocate 指明其位置。
  pack_exists:
    cause: "{path} 已存在。"
    remedy: 请指定一个新文件。
  pack_no_space:
    cause: 迁移包需要 {size}，而 {path} 所在磁盘的可用空间为 {free}。
    remedy: 请释放空间，或改用其他磁盘。
  not_a_pack:
    cause: "{file} 不是迁移包。"
    remedy: 请用 tuneboard pack 或在任务页面上创建。装有数据的 zip 是数据集，请在“训练”页使用。
  pack_unzipped:
    cause: "{path} 是已解压的迁移包。"
    remedy: 请打开 zip 文件本身，或重新压缩此文件夹。
  pack_damaged:
    cause: 迁移包 {file} 已损坏或不完整（{reason}）。
    remedy: 请重新复制或下载。未添加任何内容。
  pack_lacks_file:
    cause: 迁移包 {file} 缺少 {entry}，或其大小与清单不符。
    remedy: 请重新打包该任务。未添加任何内容。
  pack_newer:
    cause: 迁移包 {file} 使用的是 Tuneboard {version} 的新格式。
    remedy: 请升级本机的 Tuneboard。未添加任何内容。
  pack_config:
    cause: 来自 Tuneboard {version} 的迁移包 {file} 含有此处无法使用的设置：{reason}
    remedy: 请用该版本或更新的版本打开。未添加任何内容。
  pack_unsafe:
    cause: 迁移包 {file} 含有不允许的内容，例如链接、pickle 文件或指向包外的路径：{entry}
    remedy: 请索取由 tuneboard pack 生成的迁移包。未添加任何内容。
  pack_too_large:
    cause: 迁移包 {file} 解包后将有 {count} 个文件、共 {size}，数量过多或远超其自身大小。
    remedy: 请索取由 tuneboard pack 生成的迁移包。未添加任何内容。
  pack_renamed:
    cause: 此工作区中已有名称 {name}，因此打开的任务命名为 {new}。
    remedy: 请重命名，或删除不需要的那个。
  parent_ended:
    cause: 此任务基于 {run}，而后者已结束且没有结果：{state}。
    remedy: 请先恢复 {run}，再恢复此任务。它会重新等待。
  parent_deleted:
    cause: 此任务基于 {run}，而后者在完成前已被删除或替换。
    remedy: 请克隆此任务，并另选模型。
  delete_needs_yes:
    cause: 没有可用于确认是否删除 {name} 的终端。
    remedy: 请加上 --yes。
  run_not_finished:
    cause: 任务 {run} 尚未完成，因此没有结果。
    remedy: 请恢复该任务，或指定它的某个检查点，例如 {path}/checkpoint-10。
  cannot_go_on_from:
    cause: "{run} 是奖励模型或软提示，不能作为任务的起点。"
    remedy: 请从其他阶段的 LoRA、全参数或冻结任务开始。
  not_an_adapter:
    cause: "{name} 既不是 LoRA 任务，也不是含有 adapter_config.json 的文件夹。"
    remedy: 完整模型或全参数任务请直接指定为模型。
  other_base:
    cause: 任务 {run} 是在另一个模型 {base} 上训练的。
    remedy: 请将该任务指定为模型，并去掉 adapter_name_or_path。
  adapter_unfit:
    cause: 适配器与 {model} 不匹配：{reason}
    remedy: 请指定训练该适配器时所用的模型。
  run_is_anothers:
    cause: "任务 {run} 属于工作区 {workspace}，且仍在其列表中。"
    remedy: 请在该工作区中删除它。
  run_needed:
    cause: 任务 {other} 需要 {run} 的文件。
    remedy: 请先删除 {other}。
  adapter_needs_rope:
    cause: 此适配器训练时用 {kind} RoPE 缩放扩展到了 {cutoff} 个 token，而其文件无法记录这一点。
    remedy: 请以相同的缩放加载基座模型，或导出为合并模型。
  not_a_vision_model:
    cause: 模型不接受图像，{key} 不起作用。
    remedy: 请将其去掉。
  teacher_missing:
    cause: 蒸馏需要教师模型。
    remedy: 请将 teacher_model 设为同系列中更大的模型，或某个任务。
  teacher_is_student:
    cause: "{teacher} 既是教师模型又是要训练的模型，因此没有可学的内容。"
    remedy: 请将 teacher_model 设为同系列中更大的模型，或某个任务。
  teacher_is_remote:
    cause: 训练不接受 teacher_url。蒸馏需要教师模型对每个 token 的概率，而端点不提供。
    remedy: 请用 tuneboard synthesize 的生成方式 answer，或“数据”页的“生成”，让该教师模型回答你的提示词，再用 sft 在这些回答上训练。
  teacher_vocabulary:
    cause: "{teacher} 与该模型的分词器不同，因此无法比较两者的概率。有 {count} 个 token 不同，例如 {token}。"
    remedy: 请选择与该模型同系列的教师模型。或用 tuneboard synthesize 的生成方式 answer 让它回答你的提示词，再用 sft 在这些回答上训练。
  teacher_unfit:
    cause: "{teacher} 是编码器-解码器模型或软提示，无法作为蒸馏的教师模型。"
    remedy: 请用 tuneboard synthesize 的生成方式 answer 让它回答你的提示词，再用 sft 在这些回答上训练。
  teacher_changed:
    cause: "{teacher} 已不是训练此任务时所用的教师模型。"
    remedy: 请放回那个教师模型，或“克隆”此任务。
  answer_fills_teacher:
    cause: "教师模型 {teacher} 最多容纳 {limit} 个 token，回答长达 max_completion_length 时，提示词就放不下了。"
    remedy: 请调低 max_completion_length。
  reward_model_changed:
    cause: "{run} 已不是训练此任务时所用的奖励模型。"
    remedy: 请放回那个任务，或“克隆”此任务。
  quantized_cannot_go_on:
    cause: "{run} 的基座模型本身已用 {method} 量化，无法合并其适配器作为起点。"
    remedy: 请在原始模型上配合 quantization_bit 训练这两个任务。
  tokenizer_unrelated:
    cause: 该分词器给 {model} 已知的 token 分配了不同的 ID。
    remedy: 请指定只在模型自带分词器上新增 token 的分词器，或去掉该选项。
  answer_fills_context:
    cause: 此模型的上限为 {limit} 个 token，回答达到 max_completion_length 时就没有空间留给提示词。
    remedy: 请调低 max_completion_length。
  quantized_needs_lora:
    cause: 量化后的权重本身无法训练。
    remedy: 请改用 LoRA，或去掉 quantization_bit。
  dora_not_in_8_bits:
    cause: DoRA 不适用于 bitsandbytes 的 8 位权重。
    remedy: 请使用 4 位，或关闭 DoRA。
  target_is_quantized:
    cause: "{target} 已量化，无法完整训练。"
    remedy: 请只指定嵌入层、归一化层或输出层，或去掉 quantization_bit。
  projector_takes_no_lora:
    cause: 此模型的投影器没有可加适配器的线性层。
    remedy: 请在此处冻结它，并将其写入 additional_target 以完整训练。
  no_experts:
    cause: 模型没有专家层，lora_experts 不起作用。
    remedy: 请将其去掉。
  experts_take_plain_lora:
    cause: 此 MoE 模型的专家层只支持普通 LoRA，不支持 {key}。
    remedy: 请去掉 {key}，或关闭 lora_experts。
  rewards_need_answers:
    cause: "{file} 中没有可供奖励比对的回答。"
    remedy: 请添加回答列，或选择不需要回答的奖励，例如正则表达式或奖励模型。
  extra_has_path:
    cause: "{key} 的值可能是路径，而页面无法检查它。"
    remedy: 请将其去掉，或从终端启动任务。
  endpoint_url_bad:
    cause: 端点的 URL 不是普通的 http 或 https 地址。
    remedy: 请提供其基础 URL，例如 https://api.openai.com/v1 或 http://localhost:8000/v1。
  endpoint_url_secret:
    cause: 端点的 URL 含有登录信息或查询参数，它们会随作业一起保存。
    remedy: 请提供不含这些内容的 URL。如果端点需要密钥，下一条错误会指出应使用的环境变量。
  endpoint_not_named:
    cause: "面板启动时未指定端点 {url}。"
    remedy: "请用 `tuneboard ui --endpoint {url}` 重新启动，或使用终端。"
  endpoint_key_malformed:
    cause: "{variable} 含有空格或密钥中不会出现的字符。"
    remedy: 请只填密钥本身，不要带“Bearer”。
  endpoint_key_missing:
    cause: "{url} 需要密钥，但尚未设置（{reason}）。"
    remedy: "请在命令或面板的环境中设置 {variable}，然后重试。"
  endpoint_key_withheld:
    cause: "{url} 需要密钥（{reason}）。OPENAI_API_KEY 可能属于其他服务，因此没有发送。"
    remedy: "如果你信任该地址，请在命令或面板的环境中将 {variable} 设为它的密钥。"
  endpoint_key_wrong:
    cause: "{url} 不接受 {variable} 中的密钥（{reason}）。"
    remedy: 请在命令或面板的环境中修正它，然后重试。
  endpoint_forbidden:
    cause: "{url} 不允许此密钥使用 {name}（{reason}）。"
    remedy: 请向服务商核实该密钥的权限，或另选模型。
  endpoint_model_unknown:
    cause: "{url} 没有名为 {name} 的模型（{reason}）。"
    remedy: "请使用 {url}/models 列出的名称。"
  endpoint_not_found:
    cause: "{url} 没有 /chat/completions（{reason}）。"
    remedy: 请检查基础 URL。它通常以 /v1 结尾。
  endpoint_redirects:
    cause: "{url} 重定向到了别处（HTTP {status}）。数据和密钥都不会随重定向发送。"
    remedy: 请指定最终地址。通常是把 http 换成 https。
  endpoint_quota:
    cause: "{url} 的配额或余额已用完（{reason}）。"
    remedy: 请向服务商充值，然后恢复。
  endpoint_long_wait:
    cause: "{url} 要求等待 {minutes} 分钟（{reason}）。"
    remedy: 请届时再恢复。
  endpoint_rate_limited:
    cause: "{url} 已连续数分钟拒绝所有请求（{reason}）。"
    remedy: 请向服务商核实你的速率限制，然后恢复。
  endpoint_unreachable:
    cause: "无法连接到 {url}（{reason}）。"
    remedy: 请检查地址并确认服务器正在运行，然后重试。
  endpoint_failing:
    cause: "发往 {url} 的请求持续失败（{reason}）。"
    remedy: 请检查服务器后重试。如果只是响应慢，请调高 request_timeout 或调低 max_concurrency。
  token_cap_reached:
    cause: "已达到 {cap} 个 token 的上限。已用 {used} 个，下一次请求最多可能需要 {needed} 个。"
    remedy: "请调高 {key} 以继续。"
  judge_not_chosen:
    cause: 未选择裁判模型。
    remedy: 请指定一个模型，或取消勾选“使用裁判模型”。
  judge_needs_two:
    cause: "裁判模型比较的是两个模型的回答，而 {name} 没有能作答的基座模型。"
    remedy: 请用 against 指定另一个任务或模型，或将 judge_model 留空。
  judge_needs_answers:
    cause: 裁判模型比较的是回答，而本次评估针对纯文本或奖励模型，没有回答。
    remedy: 请将 judge_model 留空。对于能生成文本的模型，可以改用提示词文件。
  judge_does_not_decide:
    cause: 回答可以精确核对时（例如标签），结论不由裁判模型决定，其结果仅供参考。
    remedy: 如不想为此消耗 token，请在评估时不使用裁判模型。
  rubric_without_judge:
    cause: 没有裁判模型，因此评判标准不起作用。
    remedy: 请设置 judge_model。
  judge_failed:
    cause: "裁判模型运行失败。{cause}"
    remedy: 其他结果是完整的。请待裁判模型正常后重新评估，已有的回答会被复用。
  chat_model_missing:
    cause: "未设置 {key}。"
    remedy: 请指定本机的模型或任务。如果提供了端点 URL，请指定该端点上用于作答的模型。
  chat_model_unknown:
    cause: "没有名为 {name} 的任务或文件夹。"
    remedy: "如果是端点上的模型，请同时设置 {role}_url。Hub 上的模型应写成 owner/name。"
  chat_model_mute:
    cause: "{name} 只给出分数或标签，不生成文本。"
    remedy: 请选择对话模型。
  address_from_page:
    cause: 不能从页面指定跟踪器的地址。
    remedy: 请在启动面板前设置 MLFLOW_TRACKING_URI，或改用终端。
  option_forbidden:
    cause: "{key} 可以启动其他程序，此面板不接受该选项。"
    remedy: 请将其去掉、改用终端，或加上 --allow-remote-code 启动面板。
  bad_rule:
    cause: 规则 {rule} 不是表达式：{reason}
    remedy: 请写一个比较式，例如 eval_loss < 0.5。
  unknown_measure:
    cause: 规则 {rule} 中的 {name} 不是指标。
    remedy: 可用的有：{known}。
  unknown_operation:
    cause: 任务无法执行控制器的操作 {operation}。
    remedy: 可用的有：{known}。
  bad_controller_file:
    cause: "{path} 不是控制器文件：{reason}"
    remedy: 文件需要包含 controller_metrics 和 controllers，每个控制器都要有 name、triggers、rule 和 operations。
  rule_faulty:
    cause: 规则 {rule} 在第 {step} 步无法计算，已跳过：{reason}
    remedy: 如果每一步都如此，该规则将永远不会触发。
  rule_never_ran:
    cause: 此任务没有 {names} 的值，因此规则 {rule} 从未被检查。
    remedy: 涉及验证的规则需要验证数据。
  loss_is_no_target:
    cause: 从奖励中学习的任务没有可作为目标的损失。
    remedy: "请改写成规则，例如 {{eval_reward > 0.9: stop}}。"
  two_strategies:
    cause: 任务要求了不止一种多 GPU 策略：{kinds}。
    remedy: 请在选项和 accelerate 的设置中统一只选一种。
  deepspeed_overrules:
    cause: DeepSpeed 的文件将 {key} 设为 {value}，这会覆盖任务自身的选项。
    remedy: 请在该文件中将其设为 auto。
  launch_flag_reserved:
    cause: accelerate 的设置 {key} 会改变 Tuneboard 运行的内容或每一步的执行方式。
    remedy: 请将其去掉。
  slurm_flag_reserved:
    cause: sbatch 的 {key} 由 Tuneboard 自行设置，或者它不是长选项的名称。
    remedy: 请将其去掉。
  uneven_processes:
    cause: 进程数 {processes} 不能被 {count}（即 {key}）整除。
    remedy: 请将 num_processes 设为它的倍数。
  gpus_unmatched:
    cause: 一台机器上有 {processes} 个进程，而 gpu_ids 指定了 {ids} 块不同的 GPU。
    remedy: 请为每个进程指定一块，或将 num_processes 保持为 auto。
  no_such_machine:
    cause: "{machines} 台机器中没有编号为 {rank} 的机器。"
    remedy: 编号从 0 开始。请检查 num_machines。
  machines_need_meeting:
    cause: 多机训练需要 main_process_ip，以及所有机器都能访问的 output_dir。
    remedy: 请设置这两项，并在每台机器上保持一致。
  spread_needs_one_process:
    cause: device_map 会把单个进程分布到多块 GPU 上，而此任务有多个进程。
    remedy: 请去掉 device_map 并改用 fsdp 或 deepspeed，或将 num_processes 设为 1。
  unknown_preset:
    cause: "{name} 既不是预设，也不是 .json 文件。"
    remedy: 预设有：{known}。
  strategy_needs_gpus:
    cause: "{kind} 需要至少两个 GPU 进程，否则 accelerate 会不加提示地改用其他方式训练。"
    remedy: 请将其去掉。DDP 和 DeepSpeed 也可以在 CPU 上运行。
  strategy_needs_package:
    cause: "{kind} 需要软件包 {package}，但尚未安装。"
    remedy: 请按 accelerate 的文档安装。
  strategy_changed:
    cause: 任务要求在 {processes} 个进程上使用 {wanted}，而 accelerate 在 {count} 个进程上启用了 {got}。
    remedy: 请检查 accelerate 的设置，并确认设备可用。
  sharing_needs:
    cause: "{key} 大于 1 时必须搭配 {other}。"
    remedy: 请设置 {other}，或将 {key} 保持为 1。
  sharing_needs_full_attention:
    cause: 上下文并行要求每一层都是全注意力，而此模型有滑动窗口或循环层。
    remedy: 请去掉 cp_size，或另选模型。
  sharing_needs_plain:
    cause: "{key} 大于 1 时，只适用于使用 sdpa 注意力、不含视觉部分和软提示的解码器。"
    remedy: 请将 {key} 保持为 1。
  cannot_be_sharded:
    cause: "{key} {value} 需要完整的权重，而 FSDP 和 ZeRO-3 不保留完整权重。"
    remedy: 请使用 DDP，或 DeepSpeed 的 zero2 预设。
  optimizer_needs_matrices:
    cause: "{optim} 需要完整的矩阵，而 {kind} 会将其展平或分片。"
    remedy: 请使用 AdamW 或 DDP。
  settings_unreadable:
    cause: 无法将 {path} 读取为设置映射：{reason}
    remedy: 请修正该文件。
  too_few_gpus:
    cause: 任务要求的 GPU（{wanted}）此机器无法提供。本机的 GPU 有：{ids}。
    remedy: 请改用这些 GPU。如需在 CPU 上试用多进程，请设置 use_cpu。
  not_queued:
    cause: "{run} 不在本机的队列中等待。"
    remedy: 只有排队中的任务才能移动。
  nothing_to_save:
    cause: "{run} 未在训练，其状态为 {state}。"
    remedy: 只有运行中的任务才能保存。
  nothing_to_join:
    cause: "{minutes} 分钟内，{path} 处没有任务启动。"
    remedy: 请在 0 号机器上启动或恢复任务，并使用位于共享文件系统上的同一个 output_dir。
  auto_resumed:
    cause: 任务已自动恢复（第 {count} 次，最多 {limit} 次），起因是：{cause}
    remedy: 只丢失了最新检查点之后的那些步。
  stalled:
    cause: 任务自 {time} 起没有任何进展。
    remedy: 任务仍保持运行。如果卡住了，依次点击“中止”和“强制停止”可结束它，再点击“恢复”可从最新的检查点继续。
  settings_edited:
    cause: "{file} 被编辑过，而“恢复”会忽略这些修改或只应用一部分。"
    remedy: 请撤销修改；或“克隆”该任务，在终端中可运行：tuneboard train {config} run_name=NEW
  resume_takes_no_options:
    cause: “恢复”沿用任务开始时的设置，会忽略 {options}。
    remedy: 请改为克隆：tuneboard train {config} {options} run_name=NEW
  slurm_refuses:
    cause: "{command} 运行失败：{reason}"
    remedy: 请检查 slurm_args，并确认 Slurm 的命令在本机可用。
  rank_died:
    cause: Rank {rank} 的工作进程被终止或崩溃，多半是内存不足（OOM）所致。
    remedy: 日志中记录了其信号。点击“恢复”可从最新的检查点继续。
  rank_lost:
    cause: 某个工作进程与其他进程失去了联系：{reason}
    remedy: 请检查其他机器和网络。点击“恢复”可从最新的检查点继续。
  accelerate_refuses:
    cause: accelerate 不接受其设置：{reason}
    remedy: 请查看 accelerate launch --help。
  port_busy_for_ranks:
    cause: 端口 {port} 已被占用。
    remedy: 请另选 main_process_port；单机训练时可去掉该选项。
  tracker_failed:
    cause: 跟踪器 {name} 出错，不再接收此任务的数据：{reason}
    remedy: 任务会继续，其自身的日志是完整的。
  data_differs_here:
    cause: 此机器读到的数据与 0 号机器不同。
    remedy: 请让所有机器在相同路径下使用相同的文件。
  sharded_cannot_answer:
    cause: 权重或序列被切分到各个 rank 的任务，在训练期间不会生成回答。
    remedy: 请改为评估它的检查点。
  job_config_missing:
    cause: "{inline} 和 {file} 都未设置。"
    remedy: 请以 JSON 提供配置：用 base64 编码后写入前者，或放在后者指定的文件中。
  job_config_unreadable:
    cause: "{source} 给出的不是 JSON 对象：{reason}"
    remedy: 请修正。
  job_key_missing:
    cause: 配置中没有 {key}。
    remedy: 请添加。
  job_key_refused:
    cause: Tuneboard 不支持 {key}，而忽略它会使模型学到不同的东西。
    remedy: 请将其去掉。docs/containers.md 列出了可用的键。
  job_tuner_unknown:
    cause: 没有 {method} 这种 peft_method。
    remedy: 可用的有：{known}。
  job_key_ignored:
    cause: 无法识别键 {key}，已忽略。
    remedy: docs/containers.md 列出了可用的键。
  job_has_changed:
    cause: "{path} 中已有一个配置不同的任务。"
    remedy: 请为新作业指定单独的 output_dir，或设置 overwrite_output_dir 将该任务移走。
  secret_in_settings:
    cause: accelerate 的设置中含有 {key}，它会被存入任务的文件夹。
    remedy: 请将其删除。对于 AWS，请在文件中指定 profile，或设置 AWS_ACCESS_KEY_ID 和 AWS_SECRET_ACCESS_KEY。
  sagemaker_needs_login:
    cause: 没有 AWS 的登录凭据。
    remedy: 请在 accelerate 的文件中指定 profile，或设置 AWS_ACCESS_KEY_ID 和 AWS_SECRET_ACCESS_KEY。
  sagemaker_one_machine:
    cause: 在 SageMaker 上，一个任务只使用一台机器，并在其上自行启动进程。
    remedy: 请将 num_machines 设为 1、distributed_type 设为 'NO'，并将选项 num_processes 设为该机器的 GPU 数。
  sagemaker_old_image:
    cause: accelerate 将选用的镜像，其 Python 版本低于 3.11。
    remedy: 请在 accelerate 的文件中设置 image_uri；或设置 py_version，以及该镜像的 pytorch_version 和 transformers_version。
  sagemaker_cannot_take:
    cause: "{key} 在 SageMaker 上不可用。"
    remedy: 请将其去掉。替代做法见 docs/scaling.md。
  sagemaker_cannot_track:
    cause: SageMaker 的机器上既没有你的跟踪器存储，也没有其登录凭据。
    remedy: 请使用 tensorboard，其文件会随任务一起取回。
  sagemaker_cannot_save:
    cause: “立即保存”对 SageMaker 上的作业无效。
    remedy: 作业每 save_steps 步保存一次。
  sagemaker_cannot_resume:
    cause: SageMaker 上的作业无法从本机的检查点继续。
    remedy: 请直接评估或导出 {path}，或“克隆”该任务。
  sagemaker_refuses:
    cause: 无法将作业提交到 SageMaker：{reason}
    remedy: 请检查登录凭据，以及 accelerate 文件中的角色、区域和实例类型。
  sagemaker_unreachable:
    cause: 无法向 SageMaker 查询作业 {job}（{reason}）。
    remedy: 任务会持续重试。请检查网络连接和登录凭据。
  sagemaker_not_stopped:
    cause: 无法停止作业 {job}，它可能仍在计费：{reason}
    remedy: 请运行 aws sagemaker stop-training-job --training-job-name {job}
  sagemaker_not_fetched:
    cause: 无法从 {address} 取回任务的文件夹：{reason}
    remedy: 点击“恢复”会重试，且不会启动新作业。
  sagemaker_ended:
    cause: 任务尚未完成，SageMaker 就结束了作业 {job}：{reason}
    remedy: 作业的输出见日志。其时限由 accelerate 文件中 additional_args 下的 max_run 决定。
  sagemaker_read_other_data:
    cause: 这份数据在 SageMaker 上得到的样本与本机不同。
    remedy: 请查看在那边被丢弃的行，并在评估时单独指定 eval_dataset。
  target_promised:
    cause: "{run} 将把结果写入 {path}。"
    remedy: 请另选文件夹。
  target_filled:
    cause: 任务开始后，{path} 中被写入了其他内容，因此结果没有复制到那里。
    remedy: 请清空该文件夹后恢复任务，不会重新训练。
  deepspeed_file_hidden:
    cause: 在 accelerate 的设置中指定的 DeepSpeed 文件不会随任务保存。
    remedy: 请去掉 deepspeed_config_file，改在选项 deepspeed 中指定该文件。
  host_needs_login:
    cause: 面板须启用登录才能监听 {host}。
    remedy: 请用 tuneboard user add NAME --users FILE 添加用户，并加上 --users FILE 启动面板。如果仅供自己在代理之后或容器中使用，请加上 --trusted-host NAME。
  secret_in_reach:
    cause: "{path} 位于页面可以读取的文件夹中。"
    remedy: 请将其放在工作区和 --allow 指定的文件夹之外。
  users_unreadable:
    cause: "{path} 不是用户文件，或其中没有用户。"
    remedy: 请用 tuneboard user add NAME --users FILE 添加。
  user_unknown:
    cause: "{path} 中没有用户 {name}。"
    remedy: 请用 tuneboard user add 添加。
  bad_user_name:
    cause: 这不能用作用户名。
    remedy: 请使用字母、数字、点、连字符或 @，最多 64 个字符。
  password_too_short:
    cause: 密码太短。
    remedy: 请至少使用 {count} 个字符。
  passwords_differ:
    cause: 两次输入的密码不一致。
    remedy: 请重试。
  tls_unusable:
    cause: 证书或其密钥无法使用：{reason}。
    remedy: 请为 --tls-cert 和 --tls-key 提供 PEM 文件。
  host_needs_tls:
    cause: 监听 {host} 时，密码和数据将以明文在网络上传输。
    remedy: 请提供 --tls-cert 和 --tls-key，或用 --trusted-host 指定支持 HTTPS 的代理。在 VPN 内使用 --no-tls 即可。
  no_tls:
    cause: 密码和数据将以明文在网络上传输。
    remedy: 请提供 --tls-cert 和 --tls-key，或将面板置于支持 HTTPS 的代理之后。
  not_owner:
    cause: 此面板只允许启动它的账户访问，且无法确认你就是该账户。
    remedy: "如果面板是你的，请打开它启动时输出的带令牌的链接；脚本请以 Authorization: Bearer TOKEN 的形式发送该令牌。否则请用 tuneboard --port 0 启动自己的面板，或请其所有者用 --users 共享。"
  host_not_trusted:
    cause: 此面板未被配置为可通过 {host} 访问。
    remedy: 如果这是你的代理，请加上 --trusted-host {host} 启动面板。
  bad_root_path:
    cause: "{path} 不能用作代理提供面板服务的路径。"
    remedy: 请只给出路径，例如 --root-path /user/ana/proxy/7860。
  bad_trusted_host:
    cause: "{host} 不是主机名。"
    remedy: 请给出浏览器地址栏中的主机名，例如 --trusted-host gpu.example.com。
  flags_conflict:
    cause: "{one} 和 {other} 不能同时使用。"
    remedy: 请去掉其中一个。
  no_private_folder:
    cause: Tuneboard 无法创建其私有文件夹 {path}。
    remedy: 请将 XDG_STATE_HOME 设为此账户拥有的文件夹。
  logout_not_stored:
    cause: 退出登录只在面板重启前有效，因为无法写入 {path}：{reason}。
    remedy: 请允许面板的账户写入该文件所在的文件夹，或为该用户设置新密码。
  upload_no_space:
    cause: "{path} 所在的磁盘放不下此文件，因此未保留任何部分。"
    remedy: 请释放该磁盘的空间（例如删除任务或移除多余检查点），然后重新上传。
  uploads_full:
    cause: 加上此文件，上传的文件总量将超过 {limit} MiB。
    remedy: 请从 {path} 中删除一些，或提高 --max-uploads-total。
  environment_lost:
    cause: 排队时的环境变量已丢失，因此运行时没有令牌和密钥。
    remedy: 如果需要 HF_TOKEN 之类的变量，请在已设置它的环境中恢复或重新启动。
  request_refused:
    cause: Tuneboard 只响应自己的页面和脚本。
    remedy: 请打开它启动时输出的地址。
  login_needed:
    cause: 此面板需要登录。
    remedy: "请登录；调用 API 时，请将 tuneboard user token 生成的令牌以 Authorization: Bearer TOKEN 的形式发送。"
  upload_too_large:
    cause: 请求超过了 {limit} MiB 的上限。
    remedy: 请将大文件放到 --allow 指定的文件夹中，或提高 --max-upload。
  bad_request:
    cause: 无法处理该请求：{reason}
    remedy: "请查看 /api/docs。配置须以 JSON 对象发送，并带上 Content-Type: application/json。"
  not_found:
    cause: 找不到 {name}。
    remedy: 请检查名称或 ID。导出完成后才能下载。
  needs_own_processes:
    cause: 使用多进程、DeepSpeed、accelerate 设置或 Slurm 的任务无法在当前进程内训练。
    remedy: 请传入 detach=True。
  callbacks_cannot_travel:
    cause: 后台任务在独立进程中运行，无法向其传递 Python 对象。
    remedy: 请按 file.py:Class 或 package.module:Class 的格式指定每个回调，并设置 trust_remote_code。
  callbacks_need_consent:
    cause: 回调 {names} 是代码，将以你的权限执行。
    remedy: 如果信任它们，请设置 trust_remote_code。
  bad_callback:
    cause: "{entry} 没有指向一个类。"
    remedy: 请写成 file.py:Class 或 package.module:Class。
  not_a_callback:
    cause: "{entry} 不存在，或不是 TrainerCallback。"
    remedy: 请指定 transformers.TrainerCallback 的子类。
  callback_fails:
    cause: 无法创建回调 {entry}：{reason}
    remedy: 它必须可以导入，且不需要参数。
  callbacks_left_behind:
    cause: 任务开始时带有以下回调，现在继续运行时没有它们：{names}。
    remedy: 如果需要它们，请中止任务，并将它们传给 tuneboard.resume。
  job_aborted:
    cause: "{path} 中的作业已被中止。"
    remedy: 请重新启动。
  is_a_sweep:
    cause: 此配置为选项给出了多个取值，因此描述的是多个任务。
    remedy: 请用 tuneboard sweep 启动，或删除 sweep。
  nothing_to_sweep:
    cause: 配置中没有要搜索的选项。
    remedy: "请添加一行，例如 sweep: {{learning_rate: 1e-4..3e-3, lora_rank: [8, 32]}}"
  bad_sweep_values:
    cause: 无法在 {values} 上搜索 {key}。
    remedy: 请给出列表，例如 [8, 32]。数值选项也可用递增的范围，例如 1e-4..3e-3，末尾可加 log 或 linear。
  cannot_be_swept:
    cause: "{key} 在各次试验间不能不同。"
    remedy: 请在 sweep 之外统一设置。
  swept_in_vain:
    cause: 在当前选项下 {key} 不起作用，各次试验不会因它而不同。
    remedy: 请将其移出 sweep。
  not_in_a_sweep:
    cause: 超参搜索不能使用 {key}。
    remedy: 各次试验通过本机的队列运行，并写入各自的文件夹。请删除该选项。
  measure_not_of_stage:
    cause: "{stage} 阶段没有 {measure}。"
    remedy: 请将 sweep_measure 保持为 auto。
  sweep_needs_validation:
    cause: 试验按验证数据排名，但目前没有验证数据。
    remedy: 请设置验证集大小（val_size）或 eval_dataset。样本少于 40 条时，auto 不会留出验证数据。
  scores_incomparable:
    cause: "{keys} 取值不同时，各次试验的 {measure} 含义并不相同。"
    remedy: 请在固定的 eval_dataset 上按 eval_exact_match 或 eval_rouge_l 排名，或先评估各次试验再做选择。
  name_taken:
    cause: 名称 {name} 已被使用。
    remedy: 请另选一个。
  notes_run_gone:
    cause: 该任务已不在此工作区中。
    remedy: 如果还需要这些备注，请复制下来。
  notes_too_long:
    cause: 备注过长。
    remedy: 请缩短到 {limit} 个字符以内。
  keys_unused:
    cause: 以下设置不会生效：{keys}。
    remedy: 任务会忽略它们继续运行。Tuneboard 的相应做法见 docs/moving.md。
  keys_refused:
    cause: Tuneboard 不支持 {keys}，而忽略它们会改变结果。
    remedy: 请删除可以不用的设置。docs/moving.md 列出了最接近的选项。
  two_names:
    cause: "{key} 和 {other} 是同一选项的两个名称，但取值不同。"
    remedy: 请只保留一个。
  template_is_own:
    cause: 未使用模板 {name}，而是使用模型自带的对话模板。
    remedy: 如需使用其他模板，请设置 chat_template。
  adapter_is_merged:
    cause: 先前的适配器会合并到模型中，再在其上训练新的适配器。
    remedy: 请将结果导出为合并模型。设置 create_new_adapter 可消除此提示。
  trains_nothing:
    cause: do_train 已关闭，此配置不会训练任何内容。
    remedy: 如需为模型评分或获取其预测，请使用“评估”。
  is_an_export:
    cause: 此配置含有 export_dir，描述的是一次导出。
    remedy: 请在“导出”页加载它，或运行 tuneboard export FILE。
  export_names_nothing:
    cause: 配置没有指定要导出的内容。
    remedy: 请给出 adapter_name_or_path，或将训练好的文件夹指定为 model_name_or_path。
  no_bf16_here:
    cause: 配置要求使用 bf16，但此 {device} 不支持 bf16 计算。
    remedy: 任务改用适合该设备的精度。删除 bf16 可消除此提示。
  not_an_output:
    cause: "{path} 不是 LLaMA-Factory 的输出文件夹。"
    remedy: 请指定含有 trainer_log.jsonl、trainer_state.json 或 adapter_config.json 的文件夹。
  output_damaged:
    cause: 无法读取 {path}（{reason}）。
    remedy: 请重新复制，或打开该任务的某个检查点。
  output_has_no_weights:
    cause: "{path} 中没有 safetensors 格式的权重，因此只能查看曲线。"
    remedy: 如果任务未完成，请打开它的某个检查点文件夹。
  output_names_no_base:
    cause: "{path} 没有注明它是基于哪个模型训练的。"
    remedy: 请指定：tuneboard open FOLDER --base MODEL
  output_is_pissa:
    cause: "{path} 中的适配器对应的是经 PiSSA 修改的基座模型，而不是公开发布的版本。"
    remedy: 请打开其 pissa_converted 文件夹。
  read_only:
    cause: "{run} 由其他工具训练，只能读取。"
    remedy: 如需从其权重继续，请选择“追加训练”。
  family_not_for_stage:
    cause: "{model} 属于{family}模型，{stage} 阶段无法训练这类模型。"
    remedy: 请使用 {stages} 阶段，或换用其他类型的模型。
  format_not_for_model:
    cause: "{stage} 阶段训练的{family}模型无法导出为 {format} 格式。"
    remedy: 请导出为以下格式之一：{formats}。
  predict_plain_text:
    cause: "{run} 是用纯文本训练的，没有可回答的提示词。"
    remedy: 请选择用提示词和回答、或用标签训练的任务。
  predict_several_files:
    cause: "{file} 包含 {count} 个数据文件。"
    remedy: 请每次只预测一个。
  predict_which_column:
    cause: 模型应读取 {file} 的哪一列？
    remedy: 请选择内容与训练文本类似的那一列。
  predict_which_columns:
    cause: 任务的提示词由 {columns} 这几列组成，但无法确定它们对应 {file} 中的哪些列。
    remedy: 请按此顺序为每一项选择一列。在命令行中写作 columns.prompt=[a, b]。
  predict_column_lacking:
    cause: 任务的提示词还包含 {columns}，而 {file} 中没有。
    remedy: 将在缺少它的情况下作答。如果它在这里叫别的名称，请设置列映射。
  predict_columns_differ:
    cause: 任务的提示词由 {trained} 组成，而这些提示词由 {used} 组成。
    remedy: 模型没有见过这种形式的提示词，请检查其回答。
  synthesize_no_prompts:
    cause: "{name} 中没有可以交给教师模型的提示词。"
    remedy: 文档请使用生成方式 documents。表格请指定提示词所在的列，例如 columns.prompt=NAME。
  synthesize_no_passages:
    cause: "{name} 中没有文本足够多、可供提问的段落。"
    remedy: 请选择含有连贯正文的文档。如果它的每一行都是提示词，请使用生成方式 answer。
  synthesize_no_examples:
    cause: "{name} 中没有可供仿写的行。"
    remedy: 请提供一些由一条提示词及其回答组成、不含工具的行。
  synthesize_all_answered:
    cause: "{name} 的每一行都已有回答。"
    remedy: 如需更多行，请使用生成方式 expand。或为教师模型的回答指定一个新列，例如 columns.response=teacher。
  synthesize_images:
    cause: "{name} 含有图片，而教师模型只会收到文本。"
    remedy: 请选择不含图片的数据。
  synthesize_row_template:
    cause: 无法通过行模板将数据行交给教师模型。
    remedy: 请去掉行模板，改为指定列，例如 columns.prompt=A columns.response=B。
  synthesize_label_unknown:
    cause: "{name} 中没有标签为 {label} 的训练行，因此无从仿写。"
    remedy: 请检查其拼写，或添加几行带该标签的数据。
  synthesize_bad_schema:
    cause: "该 JSON Schema 无法使用：{reason}"
    remedy: 请修正 json_schema。$ref 必须指向其内部。
  synthesize_schema_type:
    cause: 该 JSON Schema 描述的不是对象或数组。
    remedy: "请为其设置 type: object。如需从若干词中选择，请使用 labels。"
  synthesize_unread_texts:
    cause: "文档中有 {count} 处无法读取，不会为其生成问题。第一处是 {file} 的第 {row} 部分：{reason}。"
    remedy: 请替换这些文件，或略过这些部分继续。
  synthesize_unusable_rows:
    cause: "有 {count} 行无法用于训练，未写入输出。"
    remedy: “数据”页和 tuneboard check 会列出这些行及各自的原因。
  synthesize_output_exists:
    cause: "{path} 已存在，或另一个作业正在写入它。"
    remedy: 请换一个名称。已有文件绝不会被覆盖。
  synthesize_output_appeared:
    cause: "作业开始后，名称 {path} 被另一个文件占用了。"
    remedy: 请移走该文件，然后恢复。所有回复均已保留。
  synthesize_input_changed:
    cause: "作业开始后，{name} 或其测试数据发生了变化。"
    remedy: 请开始新作业。请求未变的回复都会被沿用。
  synthesize_cap:
    cause: "下一次请求可能超出 {cap} 个 token 的上限。已用 {used} 个，生成了 {rows} 行中的 {made} 行；全部生成预计需要 {tokens} 个。"
    remedy: "请调高上限后继续：tuneboard resume {job} max_teacher_tokens=N。已生成的行（如有）在该文件夹的 {file} 中。"
  synthesize_useless:
    cause: "{tried} 行中只有 {made} 行可用，因此作业已停止（{reasons}）。其中一例：{sample}"
    remedy: "请查看 {file}。可换用更强的教师模型或其他指令；如果回复被截断，请调高 max_new_tokens。如仍要继续，请在恢复时加上 min_usable_share=0。"
  synthesize_judge_unreliable:
    cause: "交换两个回答的位置后，裁判模型在 {count} 对中只有 {share} 维持原判，因此它的选择基本是随机的。"
    remedy: 请指定更强的 judge_model。或将较弱的模型指定为 rejected_model，这样就无需裁判。
  synthesize_one_answer:
    cause: "生成的 {made} 行中有 {count} 行的回答相同：{answer}"
    remedy: 请抽读一些。如果有误，请换用更强的教师模型，或在指令中说明如何区分各个回答。
  resume_cannot_change:
    cause: "“恢复”沿用作业开始时的设置，无法更改 {key}。"
    remedy: "请改为开始新作业。恢复时可以更改的选项：{keys}。"
  predict_output_format:
    cause: "{path} 的扩展名不属于可写入的格式。"
    remedy: 请让文件名以 {formats} 之一结尾。
  predict_output_exists:
    cause: "{path} 已存在，或另一个预测正在写入它。"
    remedy: 请换一个名称。已有文件绝不会被覆盖。
  predict_output_appeared:
    cause: 预测开始后，{path} 这个名称被另一个文件占用了。
    remedy: 请移走该文件后恢复。已有的回答会保留。
  predict_output_in_own:
    cause: Tuneboard 用 {path} 存放其他内容。
    remedy: 请选择 {exports} 中或工作区之外的文件。
  predict_output_gone:
    cause: "{path} 已不存在，或在写入后被更改过。"
    remedy: 请重新预测。
  predict_over_sheet_limit:
    cause: "{file} 的第 {row} 行超出了工作簿的容量：最多 {rows} 行，每个单元格最多 {characters} 个字符。"
    remedy: 请改为写入 .csv、.jsonl 或 .parquet 文件。
  predict_workbook_converted:
    cause: 新工作簿只包含从 {file} 读取的那张工作表，各单元格按其显示的文本保存。
    remedy: 若要保留格式和其他工作表，请先将文件另存为 .xlsx。
  predict_file_changed:
    cause: "{path} 在预测开始后已更改，回答可能不再与各行对应。"
    remedy: 请放回原来的文件后恢复，或开始新的预测。
  predict_model_changed:
    cause: "{run} 的模型在预测开始后已更改。"
    remedy: 请开始新的预测，使所有行都由同一个模型作答。
  predict_answers_cut:
    cause: 在 max_new_tokens 处被截断的回答：{count} 条。
    remedy: 这些预测不完整。请调高 max_new_tokens 后重新预测。
  job_not_resumable:
    cause: "{name} 是 {kind} 类型的作业，无法恢复。"
    remedy: 请重新启动它。
  trial_unscored:
    cause: 验证没有给出用于试验排名的指标。只有当回答是标签时才有准确率。
    remedy: 请选择其他 sweep_measure，例如 eval_exact_match。
  auto_needs_rows:
    cause: 自动选优至少需要 {fewest} 行可用数据，用于训练、选择和测试，而数据只有 {rows} 行。
    remedy: 请添加数据行，或运行 tuneboard check 查看部分行不可用的原因。普通任务所需的行数更少。
  auto_needs_real_rows:
    cause: "自动选优至少需要 {fewest} 行真实数据，用于选择和测试，而数据只有 {rows} 行。模型生成的行不会用来顶替。"
    remedy: 请添加真实数据行，或同时提供 eval_dataset 和 test_dataset。普通任务所需的行数更少。
  auto_needs_test:
    cause: 无法在留出测试数据后仍剩下可供训练的行。
    remedy: 请调小 test_size、添加提示词不同的行，或提供 test_dataset。
  test_is_training_data:
    cause: 测试数据包含训练数据的大部分提示词，无法反映模型在新提示词上的表现。
    remedy: 请提供其他测试数据，或不提供，由自动选优留出一部分行。
  not_with_auto:
    cause: "{key} 不能与 auto 一起使用，因为 auto 会自行规划试验并完整读取数据。"
    remedy: 请去掉它。若要尝试自选的模型，请在 models 中列出。
  models_given_twice:
    cause: 同时设置了 models 和 model_name_or_path。
    remedy: 请只保留一个。
  measure_needs_one_model:
    cause: "{measure} 取决于分词器，因此不能用来给不同的模型排名。"
    remedy: 请去掉 sweep_measure，或只指定一个模型。
  model_too_large_here:
    cause: 本机内存装不下它。
    remedy: 如需尝试，请使用内存更大的机器。
  model_not_tried:
    cause: 预计它无法在剩余时间内胜出。
    remedy: 请调高 time_limit，或在 models 中指定它。
  trial_out_of_time:
    cause: 下载和加载模型占用了大部分剩余时间。
    remedy: 请调高 time_limit。已下载的内容会保留，供下次使用。
  time_limit_passed:
    cause: 共用时 {spent} 分钟，因为在本机上 {limit} 分钟不足以训练并测试一个模型。
    remedy: 请调高 time_limit。

options:
  Options:
    model_name_or_path:
      label: 模型
      help: Hub ID、模型文件夹，或要接续训练的任务名称。
    dataset:
      label: 数据
      help: 文件、文件夹或 Hub ID。多个用英文逗号分隔，name#500 表示取 500 行。
    finetuning_type:
      label: 方法
      help: 训练 LoRA 适配器、全部权重、少数几层或软提示。
    stage:
      label: 训练阶段
      help: 取决于数据的内容。
    teacher_model:
      label: 教师模型
      help: 同系列中更大的模型，或某个任务：Hub ID、文件夹或任务名称。
    multi_label:
      label: 多标签
      help: 一行是否可以有多个标签或没有标签。回答是列表或形如 a; b 时，auto 为开启。
    label_separator:
      label: 标签分隔符
      help: 一行中各标签之间的分隔符，例如 ; 或 newline；JSON 列表则为 none。设有分隔符时，空回答表示该行没有标签。
    pref_loss:
      label: 偏好损失
      help: sigmoid 即标准 DPO。ORPO 和 SimPO 不需要参考模型。
    pref_beta:
      label: Beta
      help: KL 惩罚的强度：值越大，模型越接近参考模型。auto 为 0.1，SimPO 为 2。
    pref_ftx:
      label: SFT 损失权重
      help: 按此权重加上优选回答的 SFT 损失。
    simpo_gamma:
      label: SimPO 奖励差（gamma）
      help: 优选回答的奖励应比落选回答高出多少。
    kto_chosen_weight:
      label: 好回答的权重
      help: 好回答在损失中的权重。
    kto_rejected_weight:
      label: 差回答的权重
      help: 差回答在损失中的权重。auto 使全部差回答与全部好回答的总权重相等。
    reward_funcs:
      label: 内置奖励
      help: 可选 exact_match、final_number、json_valid。未设置任何奖励时使用 exact_match。
    reward_pattern:
      label: 正则匹配奖励
      help: 一个正则表达式。回答中含有匹配内容即得 1 分。
    reward_length:
      label: 长度奖励
      help: 目标长度，以 token 计。回答恰为此长度得 1 分，为其两倍或一半得 0.5 分。
    reward_model:
      label: 奖励模型
      help: rm 阶段任务的名称或文件夹。
    reward_file:
      label: 奖励函数
      help: 一个 Python 文件。名称含 reward 的函数都会按 TRL 的方式调用。需要 trust_remote_code。
    reward_weights:
      label: 奖励权重
      help: "按名称指定，例如 {{final_number: 2, length: 0.5}}。其余的权重为 1。"
    num_generations:
      label: 每条提示词的回答数
      help: 即组大小：同一提示词的回答会互相比较。批大小按提示词计数。
    max_completion_length:
      label: 最大回答长度
      help: 回答的最大长度，以 token 计。auto 为 256，或长度奖励所设长度的两倍。
    temperature:
      label: 温度
      help: 采样回答时使用的温度。
    beta:
      label: KL 惩罚（beta）
      help: 对偏离参考模型的散度施加惩罚。auto 在 GRPO 下为 0，在 RLOO 下为 0.05。
    distill_beta:
      label: 散度（beta）
      help: 1 为反向 KL，专注于教师模型认为概率高的内容；0 为前向 KL，覆盖它所有可能的输出。两者之间为 Jensen-Shannon 散度。
    eval_dataset:
      label: 验证数据
      help: 用于验证的数据，指定后不再从训练数据中划分。
    val_size:
      label: 验证集大小
      help: 随机留出的样本，提示词相同的样本不会被分开：小于 1 为比例，否则为条数；0 表示不留出。auto 取约 5%，最少 8 条、最多 200 条，样本不足 40 条时不留出。
    max_samples:
      label: 每个数据集的最大行数
      help: 从每个数据集中随机抽取这么多行。
    interleave_probs:
      label: 数据集权重
      help: 每个数据集一个，例如 3, 1，表示各自在训练样本中的占比。
    mix_strategy:
      label: 混合方式
      help: concat 将每条样本使用一次。为满足权重，interleave_under 会舍弃部分样本，interleave_over 会重复部分样本。auto 在有权重时为 interleave_over，否则为 concat。
    cutoff_len:
      label: 最大序列长度
      help: 样本的最大长度，以 token 计。auto 在模型上下文长度和内存允许的范围内根据数据而定。
    long_examples:
      label: 超长样本
      help: whole 从不截断回答：纯文本会被切分，其他超长样本计为不可用。也可以全部截断（truncate）、不论多少全部丢弃（drop），或拒绝运行任务（refuse）。
    block_size:
      label: 分块大小
      help: 较长的纯文本会按这么多 token 分块，打包时每个包也容纳这么多。auto 在设置了 cutoff_len 时取该值；否则打包时为 2048，不打包时为 4096。
    max_dropped_share:
      label: 不可用行的容许比例
      help: 某个数据集中不可用的行超过此比例且多于五行时，拒绝运行任务。
    dataset_seed:
      label: 数据随机种子
      help: 用于数据行抽样、验证集划分和混合。
    columns:
      label: 列映射
      help: "指明各列的内容，例如 {{prompt: text, response: category}}。用列表可将多列合成一条提示词或一个 JSON 回答。a.b 可取嵌套的值。"
    column_types:
      label: JSON 回答中的类型
      help: "例如 {{zip: text}}；也可以是 number、boolean 或 json。其他列取其所有单元格共同的类型，否则为 text。"
    file_splits:
      label: 文件夹内各文件的划分
      help: "文件名看不出用途时在此指明，例如 {{blood_test.csv: train}}；也可以是 validation、test 或 ignore。"
    data_formatter_template:
      label: 行模板
      help: 用 {{{{column}}}} 占位符将每行写成一段文本，不再套用对话模板。
    response_template:
      label: 回答模板
      help: 行模板或纯文本中位于回答之前的标记。只训练它之后的内容。
    model_name:
      label: 助手名称
      help: 用于替换数据中的 {{{{name}}}}。
    model_author:
      label: 助手作者
      help: 用于替换数据中的 {{{{author}}}}。
    sheet:
      label: 工作表
      help: "要从工作簿中读取的工作表。有多个文件时，也可按文件指定：{{a.xlsx: June}}。"
    header_row:
      label: 表头行
      help: 列名所在的行，按电子表格的行号计；没有表头则为 0。留空则自动查找。
    read_hidden_rows:
      label: 读取隐藏的行
      help: 同时读取工作簿中被筛选掉或隐藏的行。
    dataset_encoding:
      label: 文件编码
      help: "例如 cp1250 或 shift_jis，用于非 Unicode 编码的文件。也可按文件指定：{{a.csv: cp1250}}。"
    dataset_dir:
      label: 数据文件夹
      help: 存放 dataset_info.json；数据的相对路径也会在此查找。
    streaming:
      label: 流式读取
      help: 边训练边分词，只检查每个数据集的前 1,000 行。需要 max_steps。
    buffer_size:
      label: 打乱缓冲区
      help: 流式数据在这么多条样本的范围内打乱。
    default_system:
      label: 系统提示词
      help: 用于所有未自带系统提示词的对话。
    chat_template:
      label: 对话模板
      help: 替代模型自带的模板：plain、alpaca、chatml、llama3、mistral、gemma、.jinja 文件或 Jinja 源码。
    tools_prompt:
      label: 工具调用格式
      help: native 交由对话模板处理；若模板会丢弃工具调用，则改用 hermes。
    enable_thinking:
      label: "启用思考"
      help: "模型是否先推理再回答。auto 表示训练回答带有推理过程时开启。关闭则略去数据中的推理过程。"
    add_special_tokens:
      label: 新增特殊 token
      help: 要加入词表的 token，例如 <think>, </think>。其嵌入会参与训练。
    special_tokens:
      label: PAD、EOS、BOS 与 UNK token
      help: "例如 {{pad_token: <PAD>}}。分词器中没有的会被添加并训练。"
    train_on_prompt:
      label: 训练提示词
      help: 不只对回答计算损失，也对提示词计算损失。
    mask_history:
      label: 只训练最后一轮
      help: 对话中较早的回答仅作为上下文，不计入损失。
    loss_scale:
      label: 损失权重
      help: "回答各部分的权重：react、ignore_empty_think，或 {{\"Action:\": 2, \"/[0-9]+/\": 3}} 这样的规则。"
    lora_rank:
      label: LoRA 秩
      help: 适配器的大小。秩越高，能学到的越多，占用的内存也越多。
    lora_alpha:
      label: LoRA alpha
      help: 适配器的输出按 alpha 除以秩来缩放。auto 使该比值为 2。
    lora_dropout:
      label: LoRA dropout
      help: 训练时适配器输入被置零的比例。
    lora_target:
      label: 目标模块
      help: 模块名，例如 q_proj, v_proj；或填 all，表示除输出层以及 MoE 的专家和路由器以外的所有线性层。
    lora_experts:
      label: 对专家使用 LoRA
      help: 为每个路由专家也加上适配器。能学到更多，但内存和时间开销大得多。
    additional_target:
      label: 额外训练的模块
      help: 完整训练的模块，例如 embed_tokens, lm_head, norm。
    use_dora:
      label: DoRA
      help: 将权重每一行的幅度与方向分开学习。速度较慢。
    use_rslora:
      label: rsLoRA
      help: 按 alpha 除以秩的平方根来缩放，适合较高的秩。
    loraplus_lr_ratio:
      label: LoRA+ 学习率比
      help: 适配器 B 矩阵的学习率倍数，例如 16。
    pissa_init:
      label: PiSSA
      help: 用基座模型的主成分初始化适配器，而不是从零开始。
    pissa_iter:
      label: PiSSA 迭代次数
      help: 快速 SVD 的迭代次数；-1 表示精确 SVD。
    pissa_convert:
      label: 转换 PiSSA
      help: 另在 pissa_converted 中保存一个适用于原始基座模型的普通 LoRA 适配器。
    freeze_trainable_layers:
      label: 训练层数
      help: 训练最后这么多层；负数表示最前面的层。
    num_virtual_tokens:
      label: 虚拟 token 数
      help: 软提示的长度：加在每条样本之前的可训练 token 数。
    prompt_tuning_init_text:
      label: 软提示初始文本
      help: 将此文本重复或截断后用于初始化软提示。留空则使用随机 token。
    image_max_pixels:
      label: 最大图像像素数
      help: 更大的图像会缩小到这么多像素。
    do_image_splitting:
      label: 图像切块
      help: 将每张图像切成小块。关闭后，SmolVLM 等模型看到的细节更少，但 token 数只有十分之一。auto 沿用模型的默认设置。
    freeze_vision_tower:
      label: 冻结视觉编码器
      help: 不训练图像编码器。
    freeze_multi_modal_projector:
      label: 冻结投影器
      help: 保持视觉编码器与语言模型之间的部分不变。
    learning_rate:
      label: 学习率
      help: auto 随模型大小而定：LoRA 在 135M 参数时为 1e-3，8B 时为 2e-4；全参数取其十分之一，冻结取其三分之一。软提示为 0.03。sft 以外的阶段取值更低。编码器全参数训练时为 1e-4，比 MiniLM 大的则更低。
    max_steps:
      label: 最大步数
      help: 按优化器步数训练，而不按训练轮数。
    num_train_epochs:
      label: 训练轮数
      help: 遍历数据的次数。在 sft 中，对于基于文档的问题，以及行数较少的标签或 JSON 数据，默认值会提高，最多到 12。分类器的默认值随行数而定，为 2 至 20。
    per_device_train_batch_size:
      label: 批大小
      help: 每个设备上每批的样本数。它不决定内存需求：每一步会拆成放得下的微批次来计算。
    gradient_accumulation_steps:
      label: 梯度累积
      help: 每个优化器步包含的批数。
    packing:
      label: 样本打包
      help: 批大小按长为 block_size 个 token 的包计数，而不按样本计数：步数更少，每步更大，但不会更快。auto 在 pt 阶段打包。
    lr_scheduler_type:
      label: 学习率调度
      help: 预热之后学习率如何变化。
    warmup_steps:
      label: 预热步数
      help: 以步数表示的预热长度；小于 1 时表示比例。
    warmup_ratio:
      label: 预热比例
      help: 学习率从零开始上升的步数占总步数的比例。
    optim:
      label: 优化器
      help: Adafactor、8 位优化器、GaLore 和 APOLLO 比 AdamW 更省内存。后两者不适用于适配器。
    optim_args:
      label: 优化器参数
      help: 例如 rank=64, update_proj_gap=100, scale=0.25。
    neftune_noise_alpha:
      label: NEFTune alpha
      help: 训练时加在嵌入上的噪声强度，例如 5。会使用标准路径。
    weight_decay:
      label: 权重衰减
      help: 使参与训练的权重向零收缩。
    max_grad_norm:
      label: 梯度裁剪
      help: 更大的梯度会缩小到此范数；0 表示不裁剪。
    train_sampling_strategy:
      label: 样本顺序
      help: random 每轮重新打乱样本；sequential 保持文件中的顺序。
    seed:
      label: 随机种子
      help: 用于适配器的初始权重、样本顺序和 dropout。
    logging_steps:
      label: 记录间隔
      help: 曲线上相邻两点间隔的步数。auto 为 1，很长的任务中最多为 10。
    eval_steps:
      label: 验证间隔
      help: 两次验证间隔的步数；最后一步总会验证。auto 使验证耗时约占任务总时长的十分之一。
    eval_first_step:
      label: 在第一步验证
      help: 为验证曲线提供起点。auto 在未设置 eval_steps 时开启。
    eval_samples:
      label: 回答示例
      help: 每次验证时让模型回答的验证提示词条数，回答显示在任务页面上。
    predict_with_generate:
      label: 验证时生成回答
      help: 每次验证时回答所有验证提示词，并记录完全匹配、ROUGE 等指标。速度较慢。
    keep_best_checkpoint:
      label: 保留最佳检查点
      help: 每当验证结果刷新最佳时保存，并保留该检查点。设置了 save_steps 时，auto 只在它是最终结果时保留。
    load_best_model_at_end:
      label: 以最佳检查点为结果
      help: 如果最佳检查点在训练目标自身的指标上明显优于最后一步，auto 会以它为结果。true 取验证损失最低或奖励最高者，false 取最后一步。
    save_steps:
      label: 保存间隔
      help: 两个检查点间隔的步数。auto 为总步数的十分之一，介于 10 到 500 步之间。
    save_total_limit:
      label: 检查点保留数
      help: 较旧的检查点会被移除。auto 保留 10 个适配器或 2 个模型。
    plot_loss:
      label: 保存图表
      help: 将损失曲线绘制为 PNG 文件，存入任务的文件夹。
    early_stopping_steps:
      label: 早停耐心值
      help: 连续这么多次验证都没有改善时，结束任务。
    early_stopping_threshold:
      label: 早停阈值
      help: 判断早停时，改善幅度超过此值才算更好。
    target_loss:
      label: 目标损失
      help: 验证损失降到此值时结束任务；没有验证时以训练损失为准。
    max_minutes:
      label: 时间预算
      help: 训练达到这么多分钟后结束任务，恢复前后的时间累计计算。
    rules:
      label: 规则
      help: "关于日志指标的表达式及要执行的操作，例如 {{grad_norm > 50: save}}。"
    trainer_controller_config_file:
      label: 控制器文件
      help: fms-hf-tuning 格式的规则。
    auto_resume:
      label: 崩溃后自动恢复
      help: 任务崩溃后从最新的检查点自动恢复的最多次数。
    stall_minutes:
      label: 停滞提醒
      help: 任务连续这么多分钟没有进展时会被标记，但仍保持运行。
    callbacks:
      label: 回调
      help: TrainerCallback 类，写作 package.module:Class 或 file.py:Class。需要 trust_remote_code。
    sweep:
      label: 搜索空间
      help: "每个选项给出列表或范围，例如 {{lora_rank: [8, 32], learning_rate: 1e-4..3e-3}}。点击“开始”后会创建多个任务并排名。"
    sweep_trials:
      label: 试验次数
      help: 要运行的任务数。auto 为各列表的全部组合，含有范围时为 12。
    sweep_measure:
      label: 排名指标
      help: 用于试验排名的指标。auto 为验证损失；GRPO 和 RLOO 为奖励；分类器为准确率。
    sweep_pruning:
      label: 试验剪枝
      help: 某次试验的表现差于已完成试验同期的中位数时，将其结束。
    report_to:
      label: 跟踪器
      help: 可选 tensorboard、wandb、mlflow、trackio、aim。任务自身的日志始终保留。
    experiment:
      label: 实验
      help: 跟踪器将任务归入的项目或实验。
    exp_metadata:
      label: 实验元数据
      help: "与选项一起记录，例如 {{team: search}}。"
    aim_repo:
      label: Aim 仓库
      help: 留空则为工作区中的 trackers/aim。
    mlflow_tracking_uri:
      label: MLflow 跟踪 URI
      help: 留空则为 $MLFLOW_TRACKING_URI；若未设置，则为工作区中的 trackers/mlflow.db。
    training_logs_filename:
      label: 附加日志
      help: 任务文件夹中的一个文件，以 fms-hf-tuning 的格式记录损失。
    model_revision:
      label: 版本
      help: Hub 模型的分支、标签或提交。任务会记录所用的提交。
    adapter_name_or_path:
      label: 起始适配器
      help: 任务名称，或 LoRA 适配器的文件夹。它会先被合并到模型中。
    tokenizer_name_or_path:
      label: 分词器
      help: Hub ID 或文件夹，替代模型自带的分词器。
    model_hub:
      label: 模型平台
      help: 在哪里查找模型 ID。
    cache_dir:
      label: 缓存文件夹
      help: 模型的下载位置，替代模型平台默认的缓存位置。
    trust_remote_code:
      label: 信任远程代码
      help: 有些模型自带 Python 代码，奖励函数和回调也是代码。它们将以你的权限执行。
    rope_scaling:
      label: RoPE 缩放
      help: 将模型的上下文长度扩展到 cutoff_len。后者为 auto 时，最多扩展到四倍。
    shift_attn:
      label: 移位稀疏注意力
      help: LongLoRA 加快长样本训练的方法：注意力只在组内计算，每组为最大序列长度的四分之一。验证和回答时使用完整注意力。
    embedding_size_multiple_of:
      label: 词表大小对齐
      help: 新增 token 时，嵌入的行数会扩充到此值的倍数。
    dtype:
      label: 权重类型
      help: auto 在 GPU 上训练适配器时为 16 位，其他情况为 float32。
    bf16:
      label: bf16 混合精度
      help: 以 bfloat16 计算。auto 在支持它的 GPU 上启用，也在实测更快的 CPU 上启用。
    fp16:
      label: fp16 混合精度
      help: 以 float16 计算。auto 在不支持 bfloat16 的 GPU 上启用。
    quantization_bit:
      label: 量化位数
      help: 以 4 位（QLoRA）或 8 位存放冻结的基座权重，以节省内存。
    quantization_method:
      label: 量化方法
      help: bitsandbytes 和 HQQ 支持 4 位和 8 位，torchao 和 EETQ 支持 8 位。
    quantization_type:
      label: 4 位类型
      help: NF4 比 FP4 更贴合权重的分布。
    double_quantization:
      label: 双重量化
      help: 对缩放系数也做量化，每个权重可节省 0.4 位。
    bnb_4bit_compute_dtype:
      label: 4 位计算类型
      help: 权重反量化后的类型。auto 与权重类型相同。
    flash_attn:
      label: 注意力实现
      help: fa2 和 fa3 是 FlashAttention。disabled 即 transformers 的 eager 注意力。除 auto 外都会使用标准路径。
    device_map:
      label: 设备映射
      help: 模型大到一块 GPU 放不下时，将各层依次放到多块 GPU 上。
    max_memory:
      label: 每个设备的内存上限
      help: "权重在每个设备上最多可占用的内存，例如 {{0: 20GiB, 1: 24GiB}}。"
    gradient_checkpointing:
      label: 梯度检查点
      help: 通过重新计算激活值来节省内存，但耗时最多增加一半。auto 只在内存所需的最少层数上启用。
    checkpointed_layers:
      label: 梯度检查点层数
      help: 起初启用的层数。有样本放不下时会继续增加。
    max_tokens_per_pass:
      label: 微批次最大 token 数
      help: 每一步拆成不超过这么多 token 的微批次来计算，梯度不变。auto 根据可用内存而定。
    gpu_memory_fraction:
      label: 显存占比
      help: 任务最多可占用的显存比例。
    fast_path:
      label: 快速路径
      help: 无需填充，也不生成完整的 logits 张量，梯度不变。关闭后按 transformers 和 TRL 的原有方式计算。
    torch_compile:
      label: torch.compile
      help: 先花一分钟左右编译，之后在 GPU 上运行更快。auto 对 GPU 上的长任务启用。
    cuda_graphs:
      label: CUDA 图
      help: 将 GPU 的工作记录一次后反复重放，使其无需等待 Python。auto 对 200 步及以上的任务启用。
    use_cpu:
      label: 在 CPU 上训练
      help: 即使有 GPU 也不使用。
    num_processes:
      label: 进程数
      help: 用于多 GPU 训练：所有机器合计，每块 GPU 一个。auto 为每台机器一个，或与 gpu_ids 指定的数量相同。
    gpu_ids:
      label: GPU
      help: 例如 0, 1。留空则使用最先空闲的 GPU。
    deepspeed:
      label: DeepSpeed
      help: zero1、zero2、zero3、zero2_offload、zero3_offload，或你自己的 JSON 文件。
    fsdp:
      label: FSDP2
      help: 将权重分片到各块 GPU。不使用它或 DeepSpeed 时，每块 GPU 各存一份副本（DDP）。
    cp_size:
      label: 上下文并行
      help: 每条样本由这么多块 GPU 分担。需要 FSDP2。
    sp_size:
      label: 序列并行
      help: 每条样本由这么多块 GPU 分担。需要 DeepSpeed。
    num_machines:
      label: 机器数
      help: 多机训练的节点数。所有机器都必须能访问任务的文件夹。
    machine_rank:
      label: 本机编号
      help: 本机的编号。0 号机器创建任务，其他机器通过其 output_dir 加入。
    main_process_ip:
      label: 主进程地址
      help: 其他机器访问 0 号机器所用的地址。
    main_process_port:
      label: 主进程端口
      help: 留空时，单机使用任一空闲端口，多机使用 29500。
    accelerate_config_file:
      label: accelerate 配置
      help: 由 accelerate config 生成的文件。
    accelerate_launch_args:
      label: accelerate 参数
      help: "accelerate launch 的参数，例如 {{dynamo_backend: inductor}}。"
    slurm:
      label: 提交到 Slurm
      help: 其节点必须能访问当前安装环境和任务。
    slurm_args:
      label: Slurm 参数
      help: "sbatch 的长选项，例如 {{partition: gpu, time: 120}}。"
    run_name:
      label: 任务名称
      help: 留空则根据数据命名。
    output_dir:
      label: 输出文件夹
      help: 存放任务的新文件夹或空文件夹，替代工作区中的默认位置。
    overwrite_output_dir:
      label: 替换原有任务
      help: 如果文件夹中已有任务，将其移到旁边的 .replaced 中。其他文件夹绝不会被改动。
    save_model_dir:
      label: 将结果复制到
      help: 新文件夹或空文件夹，用于存放最终的权重和分词器。
    lora_post_process_for_vllm:
      label: 适配 vLLM
      help: 检查点和结果会将新增 token 的嵌入行单独存为一个文件。
    extra_args:
      label: 其他训练器参数
      help: "原样传给 TRL 中该阶段的配置，例如 {{adam_beta2: 0.95}}。参数名可能随 TRL 版本变化。"
  CheckpointOptions:
    checkpoint:
      label: 检查点
      help: 指定步数，使用该步的检查点而不是最终结果。
  ModelOptions:
    trust_remote_code:
      label: 信任远程代码
      help: 运行模型自带的 Python 代码。任务沿用自己的设置。
  Sampling:
    max_new_tokens:
      label: 最大生成 token 数
      help: 回答的最大长度。auto 为 1,024；评估时为最长参考答案的 1.5 倍，且不少于 32。
    temperature:
      label: 温度
      help: 为 0 时总是选择概率最高的 token。值越高，回答越多样。
    do_sample:
      label: 采样
      help: auto 在温度大于 0 时采样。设为 true 而温度为 0 时，按温度 1 采样。
    top_p:
      label: Top p
      help: 在累计概率达到此比例的高概率 token 中采样。
    top_k:
      label: Top k
      help: 在这么多个 token 中采样；0 表示全部。
    repetition_penalty:
      label: 重复惩罚
      help: 大于 1 时，已出现过的 token 概率会降低。
    seed:
      label: 随机种子
      help: 使采样结果可复现。
  EndpointOptions:
    max_concurrency:
      label: 最大并发请求数
      help: 针对端点。端点返回 429 期间会减少并发。
    request_timeout:
      label: 请求超时
      help: 等待端点返回一个回答的秒数，超时后重新请求。
  EvaluateOptions:
    eval_dataset:
      label: 数据
      help: 留空则使用任务的留出数据。也可以使用不带回答的提示词。
    against:
      label: 对比对象
      help: 用于代替基座模型的其他任务、检查点或模型。
    judge_model:
      label: 裁判模型
      help: 用于比较两个回答的模型或任务；使用端点时，填该端点上的模型名称。
    judge_url:
      label: 裁判模型的端点
      help: 兼容 OpenAI 的端点，例如 http://localhost:8080/v1。
    judge_rubric:
      label: 评判标准
      help: 怎样的回答更好。留空则首先看是否正确，其次看是否切题、清晰。
    max_judge_tokens:
      label: Token 上限
      help: 评判会在裁判模型的输入与输出合计超过此值之前停止。
    baselines:
      label: 基线
      help: commonest、tfidf、few_shot、embeddings 中的任意几个，或 none。留空则使用所有适用的基线。
    columns:
      label: 列映射
      help: 此数据的列名与任务的不同时，指明各列的内容。
    sheet:
      label: 工作表
      help: 要从工作簿中读取的工作表。
    header_row:
      label: 表头行
      help: 列名所在的行，按电子表格的行号计；没有表头则为 0。留空则自动查找。
    read_hidden_rows:
      label: 读取隐藏的行
      help: 同时读取工作簿中被筛选掉或隐藏的行。
    dataset_encoding:
      label: 文件编码
      help: 例如 cp1250 或 shift_jis，用于非 Unicode 编码的文件。
    file_splits:
      label: 文件夹内各文件的划分
      help: "文件名看不出用途时在此指明，例如 {{blood_test.csv: test}}。评估使用测试文件。"
    max_samples:
      label: 每个数据集的最大行数
      help: 从每个数据集中随机抽取这么多未见过的行。
    default_system:
      label: 系统提示词
      help: 用于没有系统提示词的对话。留空则沿用任务的设置。
    per_device_eval_batch_size:
      label: 批大小
      help: 同时生成的最大回答数。留空则按设备选择。
    num_beams:
      label: 束宽
      help: 大于 1 时使用束搜索。
  PredictOptions:
    file:
      label: 文件
      help: 要作答的数据行，可以是训练支持的任何格式。
    output_file:
      label: 输出文件
      help: 一个新文件。扩展名决定其格式：csv、tsv、jsonl、json、xlsx 或 parquet。
    columns:
      label: 列映射
      help: 此数据的列名与任务的不同时，指明各列的内容。
    sheet:
      label: 工作表
      help: 要从工作簿中读取的工作表。
    header_row:
      label: 表头行
      help: 列名所在的行，按电子表格的行号计；没有表头则为 0。留空则自动查找。
    dataset_encoding:
      label: 文件编码
      help: 例如 cp1250 或 shift_jis，用于非 Unicode 编码的文件。
    default_system:
      label: 系统提示词
      help: 用于没有系统提示词的对话。留空则沿用任务的设置。
    max_new_tokens:
      label: 最大生成 token 数
      help: 回答的最大长度。auto 取足以容纳任务的标签或 JSON 的长度，其他情况为 1,024。
    per_device_eval_batch_size:
      label: 批大小
      help: 同时生成的最大回答数。留空则按设备选择。
  SynthesizeOptions:
    dataset:
      label: 数据
      help: 作为起点的文档、提示词或带标签的数据行：文件、文件夹或 Hub ID。
    recipe:
      label: 生成方式
      help: answer 补全缺失的回答或标签，documents 生成问答，expand 扩充相似数据，prefer 生成用于 DPO 的偏好对。auto 根据数据而定。
    teacher_model:
      label: 教师模型
      help: 模型或任务；使用端点时，填该端点上的模型名称。
    teacher_url:
      label: 教师模型的端点
      help: 兼容 OpenAI 的端点，例如 http://localhost:8080/v1。
    trust_remote_code:
      label: 信任远程代码
      help: 运行模型自带的 Python 代码。任务沿用自己的设置。
    instruction:
      label: 指令
      help: 给教师模型的指令。留空则使用该生成方式自带的指令。
    num_rows:
      label: 生成行数
      help: 最多生成的行数。留空则按数据能生成多少就生成多少；expand 会补充稀有标签，直到数据翻倍，最多增加 1,000 行。
    max_teacher_tokens:
      label: Token 上限
      help: 作业会在提示词与回答合计超过此值之前停止。调高上限后可以继续。
    output_file:
      label: 输出文件
      help: 新的 .jsonl 文件。留空则保存到工作区的 exports 文件夹。
    preview:
      label: 预览
      help: 只生成五行并显示，不写入文件。
    dry_run:
      label: 试运行
      help: 只显示生成方式、指令和预计的 token 数，不请求教师模型。
    labels:
      label: 标签
      help: 对于 answer，是可供选择的标签；对于 expand，是要为其生成数据的标签。留空则使用数据中的标签。
    json_schema:
      label: JSON Schema
      help: 每个回答的 Schema。留空时，如果数据的回答是 JSON，则沿用其 Schema。
    questions_per_passage:
      label: 每段的问题数
      help: 较短的段落会少一些。
    wordings_per_question:
      label: 每个问题的问法数
      help: 每种问法各占一行，答案相同。其中一种可被留出，用来检验其余问法是否教会了该事实。
    passage_length:
      label: 段落长度
      help: 段落的最大长度，按字符计。
    keep_real_rows:
      label: 保留真实数据行
      help: 输出中也包含数据原有的行，以便训练时用真实数据验证。
    rejected_model:
      label: 较弱的模型
      help: 它的回答作为落选回答。留空则教师模型的回答落选、数据中的回答优选，或由裁判模型为两个回答排序。
    rejected_url:
      label: 较弱模型的端点
      help: 较弱模型所用的、兼容 OpenAI 的端点。
    judge_model:
      label: 裁判模型
      help: 按两种顺序为两个回答排序的模型。留空则使用教师模型。
    judge_url:
      label: 裁判模型的端点
      help: 裁判模型所用的、兼容 OpenAI 的端点。
    min_usable_share:
      label: 可用行的最低比例
      help: 可用行的占比低于此值时，作业提前停止。
    temperature:
      label: 温度
      help: 越高越多样。auto 在生成回答时为 0，生成新提示词时约为 1。
    max_new_tokens:
      label: 最大生成 token 数
      help: 回复的最大长度。被截断的回复会被丢弃。auto 根据请求的内容而定。
    seed:
      label: 随机种子
      help: 用于示例的选取和采样。换一个种子会生成不同的行。
    eval_dataset:
      label: 验证或测试数据
      help: 教师模型不会看到这些行，生成的行也不得与其重复。
    stage:
      label: 要训练的阶段
      help: 为 classify 时，回答是标签。为 dpo、kto 或 rm 时，生成方式 auto 即 prefer。
    val_size:
      label: 验证集大小
      help: 随机留出的样本，提示词相同的样本不会被分开：小于 1 为比例，否则为条数；0 表示不留出。auto 取约 5%，最少 8 条、最多 200 条，样本不足 40 条时不留出。
    dataset_seed:
      label: 数据随机种子
      help: 用于数据行抽样、验证集划分和混合。
    max_samples:
      label: 每个数据集的最大行数
      help: 从每个数据集中随机抽取这么多行。
    columns:
      label: 列映射
      help: "指明各列的内容，例如 {{prompt: text, response: category}}。用列表可将多列合成一条提示词或一个 JSON 回答。a.b 可取嵌套的值。"
    column_types:
      label: JSON 回答中的类型
      help: "例如 {{zip: text}}；也可以是 number、boolean 或 json。其他列取其所有单元格共同的类型，否则为 text。"
    file_splits:
      label: 文件夹内各文件的划分
      help: "文件名看不出用途时在此指明，例如 {{blood_test.csv: train}}；也可以是 validation、test 或 ignore。"
    sheet:
      label: 工作表
      help: "要从工作簿中读取的工作表。有多个文件时，也可按文件指定：{{a.xlsx: June}}。"
    header_row:
      label: 表头行
      help: 列名所在的行，按电子表格的行号计；没有表头则为 0。留空则自动查找。
    read_hidden_rows:
      label: 读取隐藏的行
      help: 同时读取工作簿中被筛选掉或隐藏的行。
    dataset_encoding:
      label: 文件编码
      help: "例如 cp1250 或 shift_jis，用于非 Unicode 编码的文件。也可按文件指定：{{a.csv: cp1250}}。"
    dataset_dir:
      label: 数据文件夹
      help: 存放 dataset_info.json；数据的相对路径也会在此查找。
    multi_label:
      label: 多标签
      help: 一行是否可以有多个标签或没有标签。回答是列表或形如 a; b 时，auto 为开启。
    model_name:
      label: 助手名称
      help: "用于替换数据中的 {{{{name}}}}。"
    model_author:
      label: 助手作者
      help: "用于替换数据中的 {{{{author}}}}。"
    default_system:
      label: 系统提示词
      help: 用于所有未自带系统提示词的对话。
  SuspectOptions:
    model_name_or_path:
      label: 模型
      help: 将要训练的模型。如果它是任务，会影响留出哪些行。
    encoder:
      label: 编码器
      help: 读取文本的句子编码器。auto 按文本的语言选用小型编码器。设为 none 则只用 TF-IDF，不下载任何内容。
    max_checked_rows:
      label: 最大检查行数
      help: 行数更多时随机抽样检查。auto 为 100,000，文本较长或标签较多时会减少。
    output_file:
      label: 输出文件
      help: 用于保存列表的新 .csv 文件。留空则列表只保存在作业的文件夹中。
    apply:
      label: 应用修正
      help: 同时在数据的新版本中修正疑似错误的标签。留出行保持不变。
  ChatOptions:
    default_system:
      label: 系统提示词
      help: 留空则使用任务训练时的系统提示词。
    against:
      label: 对比对象
      help: 同时回答每条消息的其他任务、检查点或模型。
  ExportOptions:
    format:
      label: 格式
      help: 合并模型用于 transformers 和 vLLM，适配器用于 PEFT，GGUF 用于 llama.cpp 和 Ollama，ONNX 用于在 onnxruntime 中运行分类器。
    gguf_type:
      label: GGUF 类型
      help: 类型越小，精度越低。q8_0 之后的类型需要 PATH 中有 llama-quantize。
    lora_post_process_for_vllm:
      label: 适配 vLLM
      help: 将新增 token 的嵌入行从适配器移到 new_embeddings.safetensors 中。
    export_dir:
      label: 文件夹
      help: 新文件夹或空文件夹。
    export_dtype:
      label: 权重类型
      help: auto 为任务训练时所用的类型。
    export_size:
      label: 分片大小上限
      help: 以 GB 计。更大的模型会拆成多个分片。
    temperature:
      label: 温度
      help: 导出模型的默认值。留空则与“对话”和“评估”一样，选择概率最高的 token。
    top_p:
      label: Top p
      help: 在累计概率达到此比例的高概率 token 中采样。
    top_k:
      label: Top k
      help: 在这么多个 token 中采样；0 表示全部。
    repetition_penalty:
      label: 重复惩罚
      help: 留空则与“对话”和“评估”一样，不施加惩罚。
    max_new_tokens:
      label: 最大生成 token 数
      help: 回答的最大长度。留空则与“对话”一样，为 1,024。
    export_hub_model_id:
      label: 仓库
      help: 例如 you/model：导出通过校验后，会用你的 HF_TOKEN 推送到该仓库。
    hub_private_repo:
      label: 私有
      help: 只有你能看到该仓库。
  DoctorOptions:
    checks:
      label: 检查项
      help: 要运行的检查项。留空则全部运行。
    check_minutes:
      label: 时间限制
      help: 某项检查超过这么多分钟即视为卡住，并判为失败。
    use_cpu:
      label: 使用 CPU
      help: 即使有 GPU 也不使用。
    gpu_ids:
      label: GPU
      help: 例如 0, 1。最多使用其中两块。留空则使用最先空闲的 GPU。
