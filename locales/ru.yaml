# Model-made translation of en.yaml, and of the options' labels and help.

groups:
  main: Модель, данные и метод
  stage: Метки, предпочтения и награды
  vision: Изображения
  data: Датасеты, валидация и длина
  reading: Чтение данных
  prompting: Промпты и лосс
  lora: Настройки метода
  experts: Смесь экспертов (MoE)
  optimizer: Оптимизация
  progress: Валидация и чекпоинты
  rules: Правила остановки и сбои
  sweep: Перебор параметров
  trackers: Трекеры
  model: Источник модели
  hardware: Скорость, память и точность
  devices: Несколько GPU и кластеры
  output: Имя и результат
  rows: Строки
  files: Файлы
  sampling: Сэмплирование
  hub: Отправка на Hub
  endpoint: Запросы к эндпоинту

expects:
  int: целое число
  float: число
  bool: true или false
  str: текст
  Path: путь
  list: список
  dict: словарь
  gt: больше {bound}
  ge: не меньше {bound}
  lt: меньше {bound}
  le: не больше {bound}
  and: " и "
  or: " или "

states:
  queued: В очереди
  running: В работе
  stopping: Остановка
  finished: Завершён
  aborted: Прерван
  failed: Ошибка
  interrupted: Оборвался
  pruned: Отсеян
  deleted: Удалён
  unreadable: Не читается

phases:
  starting: Подготовка
  waiting: Ожидание устройств
  endpoint_pause: "Ожидание: эндпоинт занят"
  downloading: Скачивание модели
  tokenizing: Токенизация данных
  uploading: Отправка в SageMaker
  on_sagemaker: В SageMaker; графики появятся по завершении
  fetching: Получение запуска из SageMaker
  loading: Загрузка модели
  checking: Проверка быстрого режима
  compiling: Компиляция
  capturing: Запись графов CUDA
  trying: Проверка самого большого микробатча
  training: Обучение
  validating: Валидация
  saving: Сохранение
  measuring: Запись логитов обученной модели
  merging: Слияние адаптера
  writing: Запись файлов
  reloading: Повторная загрузка с диска
  verifying: Сравнение логитов
  quantizing: Квантизация
  asking_llama: Проверка в llama.cpp
  pushing: Отправка на Hub
  examining: Проверка машины
  answering_base: Отвечает базовая модель
  answering_tuned: Отвечает дообученная модель
  answering_model: Отвечает модель
  answering_against: Отвечает другая модель
  answering_commonest: Поиск самого частого ответа
  answering_tfidf: Обучение бейзлайна tf-idf
  answering_few_shot: Отвечает базовая модель с примерами
  answering_embeddings: Расчёт эмбеддингов базовой модели
  scoring: Подсчёт метрик
  checking_judge: Проверка судьи
  judging: Судья сравнивает ответы
  reading_file: Чтение файла
  predicting: Прогнозирование
  writing_file: Запись файла
  reading_data: Чтение данных
  synthesizing: Генерация строк
  writing_rows: Запись строк
  reading_labels: Чтение меток
  embedding: Расчёт эмбеддингов
  cross_validating: Кросс-валидация
  writing_suspects: Запись списка

status:
  counted: "{phase} {share:.0%}"
  stopping: "{phase}, затем остановка"
  step: шаг {step:,} из {total:,}
  left: осталось {time}
  behind_run: Ожидание завершения {run}
  placed: "{activity}, место в очереди: {place}"
  in_queue: "Ожидание устройств, место в очереди: {place}"
  behind: "Ожидание завершения {jobs}, место в очереди: {place}"
  for_account: "Ожидание старта из учётной записи {name}, место в очереди: {place}"
  job_of: "{name} ({kind})"
  in_slurm: В очереди Slurm, задача {job}
  of_rank: "Ранг {rank}: {cause}"

chart:
  step: Шаг
  loss: Обучение
  smoothed: Сглаженная
  eval_loss: Валидация
  eval_exact_match: Точное совпадение
  eval_json_valid: Валидный JSON
  eval_rouge_l: ROUGE-L
  eval_bleu: BLEU
  eval_ended: Завершены токеном EOS
  learning_rate: Learning rate
  grad_norm: Норма градиента
  log_scale: Лог. шкала
  reset_zoom: Сброс масштаба
  hint: Выделение — масштаб, клик — строки шага
  overlay_hint: Точки — валидация, тонкие линии — обучение.
  from: было {value}
  at: на шаге {value}
  empty: График появится после первого шага.
  views:
    reward: Награда
    loss: Лосс
    margin: Отрыв
    accuracy: Точность
    completion_length: Длина ответа
    learning_rate: Learning rate
    grad_norm: Норма градиента
    scores: Метрики

auto:
  cpu: На CPU по умолчанию используется float32.
  cpu_bf16_faster: По замеру на этом CPU bfloat16 быстрее float32, а лосс и градиент совпали с точностью до округления.
  cpu_bf16_no_faster: По замеру на этом CPU bfloat16 не дал явного ускорения по сравнению с float32.
  cpu_bf16_differs: В bfloat16 лосс и градиент этой модели не совпали с полученными в float32.
  has_bf16: GPU поддерживает bfloat16.
  no_bf16: GPU не поддерживает bfloat16.
  overflows: В float16 модель переполняется.
  full_weights: В 16-битных весах малые обновления терялись бы при округлении.
  small_encoder: Небольшой энкодер лучше всего учится со всеми весами.
  batch_by_rows: "Когда строк много, батч больше: так быстрее."
  by_rows: Чем меньше строк, тем больше нужно проходов.
  facts_repeated: Модель запоминает факт, только увидев его много раз.
  facts_kept: Валидационные строки затрагивают мало фактов или ни одного, поэтому на более раннем шаге модель может знать их меньше.
  label_form: Так записаны обучающие ответы.
  by_stage: Обычное значение для этого этапа.
  balance: Уравнивает суммарный вес плохих и хороших ответов.
  by_size: Подходит для этого метода при {millions:,.0f} млн параметров.
  mixing: Датасеты с весами повторяются до нужных долей, остальные объединяются.
  twice_rank: Умножает выход адаптера на 2.
  curve_start: На первом шаге идёт валидация, если не задан eval_steps.
  time_limit: Если время запуска ограничено, оно отдаётся обучению.
  eval_cost: Валидация займёт около десятой части времени запуска.
  by_steps: Подобрано по числу шагов ({steps:,}).
  best_kept: Лучший чекпоинт хранится, если не задан save_steps, а при ранней остановке или выборе его итогом — всегда.
  best_not_kept: Результат — последний шаг, так как keep_best_checkpoint отключён.
  checkpoint_size: Адаптеры занимают мало места, целые модели — много.
  by_memory: "Ожидаемый пик — {peak:.1f} из свободных {free:.1f} ГиБ; токенов в самом длинном примере: {longest:,}."
  compiled_no_faster: Выигрыш от компиляции подтверждён только на GPU с CUDA.
  no_graphs_here: 'Графам CUDA нужен GPU с поддержкой FlashAttention: Ampere или новее.'
  by_duration: По грубой оценке, без компиляции запуск займёт {minutes:,.0f} мин.
  cutoff: 2048 или длина контекста модели, если она меньше.
  fits_data: "Подобрано по данным: от 2048 до предела, который допускают контекст модели и память этой машины."
  block: cutoff_len, если он задан; иначе 2048 с упаковкой и 4096 без неё, но не больше макс. длины последовательности.
  shared_system: Этот системный промпт есть во всех обучающих диалогах.
  has_reasoning: "В некоторых обучающих ответах есть рассуждение."
  no_reasoning: "Ни в одном обучающем ответе нет рассуждения."
  parallel_calls: "Некоторые ответы вызывают несколько инструментов сразу, а шаблон чата принимает только один вызов."
  context_suffices: Данные помещаются в собственный контекст модели, поэтому он не расширяется.
  validation: 5% примеров, от 8 до 200; ни одного, если их меньше 40 или задан eval_dataset.

values:
  empty: "пусто"
  no_response: "нет ответа"
  tokenizer_type: "токенизатор {type}"
  pre_tokenizer: "способ предтокенизации этого токенизатора"
  with_rope: "{model} с RoPE типа {rope}"
  with_setting: "{model} с таким значением {key}"
  teacher_not_fast: 'учитель не проходит самопроверку: {reason}'
  own_logit_scale: она масштабирует логиты своим способом
  not_finite_on_fast_path: потери или градиент оказались не конечными
  needs_cuda: им нужен GPU с CUDA
  not_with: они не работают с {name}
  waits_for_gpu: модель ждёт GPU внутри прохода
  weights_moved: после записи веса переместились в памяти
  replay_differs: воспроизведение разошлось с eager-шагом на {loss} по лоссу и на {gradient} по градиенту
  attends_by_sequence: на этом GPU или при этой точности внимание считается по одному примеру

reasons:
  row: '{file}, строка {rows}'
  rows: '{file}, строки {rows}'
  counted_one: '{where}: {reason} (1 строка)'
  counted: '{where}: {reason} (строк: {count})'
  or_alike: '{reason} или нечто подобное'
  too_many_cells: 'ячеек больше, чем в заголовке (ячейке с разделителем нужны кавычки)'
  failed_formula: 'в ячейке ошибка {error}'
  bad_json: 'строка не является корректным JSON ({reason})'
  expected_comma: 'не хватает запятой или закрывающей скобки'
  too_deep: 'слишком глубокая вложенность'
  too_large: 'ячейка превышает допустимый размер'
  not_object: 'это не объект JSON'
  page_scanned: страница — скан или картинка без текстового слоя
  page_garbled: в шрифтах страницы не указано, какие символы они изображают
  page_damaged: страница повреждена
  document_scanned: файл — скан без текстового слоя
  document_garbled: в шрифтах файла не указано, какие символы они изображают
  document_locked: файл защищён паролем
  document_old_word: файл в старом формате Word, .doc
  document_empty: в файле нет текста
  document_too_large: файл превышает допустимый размер
  document_damaged: файл повреждён или не соответствует своему расширению
  no_answer: 'пустой ответ'
  no_prompt: 'пустой промпт'
  blank_row: строка пуста или не содержит данных
  characters_destroyed: 'токенизатор модели не может записать эти символы: {characters}'
  late_column: 'есть столбец {column}, которого нет в начале потока (строк: {rows})'
  no_marker: 'в тексте нет маркера ответа'
  late_system: 'системное сообщение стоит после первой реплики'
  not_messages: 'диалог не является списком сообщений'
  bad_history: 'история не является списком пар «вопрос — ответ»'
  unknown_speaker: 'роль «{speaker}» — не system, user, assistant и не tool'
  bad_tools: 'инструменты не заданы списком объектов JSON с именами'
  bad_call: 'вызов инструмента не является объектом JSON с именем и аргументами'
  result_without_call: 'результат инструмента идёт за репликой пользователя без вызова'
  bad_weight: 'вес сообщения не является неотрицательным числом'
  weights_differ: 'у двух ответов подряд разные веса'
  wrong_type: 'столбец {column} не соответствует типу {type}, заданному в column_types'
  marked_bad: 'ответ помечен как плохой'
  bad_verdict: 'метка — не true и не false'
  bad_ids: 'input_ids не является списком целых чисел'
  bad_labels: 'labels или attention_mask не соответствует input_ids токен в токен'
  foreign_ids: 'есть токены вне словаря этой модели (размер {size})'
  not_text: 'вместо текста стоит список, объект или двоичные данные'
  unknown_part: 'в содержимом есть часть типа «{type}», на которой нельзя обучать'
  misplaced_part: 'в сообщении с ролью {role} есть часть типа {type}'
  part_not_text: 'часть типа «{type}» стоит там, где допустим только текст'
  no_preference: 'нет пары из одного предпочтительного и одного другого ответа'
  no_branch: 'current_node не ведёт ни к одной ветке сообщений'
  not_annotated: 'задание не размечено или пропущено'
  annotations_differ: 'разметки задания расходятся, и нет ни большинства, ни эталонной'
  unknown_annotation: 'есть разметка типа «{type}», а это не текст'
  shortened: 'просмотрщик Hub обрезал ячейку; укажите сам датасет'
  not_only_text: 'есть видео, аудио или вложенный файл'
  model_sees_nothing: 'есть изображение, а модель принимает только текст'
  image_online: есть изображение, а GRPO, RLOO и дистилляция здесь их не принимают
  image_missing: 'нет изображения {image}'
  bad_image: 'изображение {image} не читается как PNG, JPEG, WebP, GIF, BMP или TIFF'
  image_too_large: 'изображение {image} превышает предел в пикселях (всего {pixels} или {side} по стороне); уменьшите его'
  image_shape: процессор модели не принимает изображение {image} размером {width} × {height} пикс.; обрежьте его или добавьте поля, приблизив к квадрату
  image_address: 'изображение задано веб-адресом (сначала скачайте его)'
  image_outside: 'файл изображения лежит вне папки данных и dataset_dir'
  image_count: 'меток изображений в тексте — {marks}, а изображений — {images}'
  image_in_answer: 'изображение стоит в ответе'
  prompts_differ: 'у выбранного и отклонённого ответов разные промпты'
  same_answers: 'выбранный и отклонённый ответы совпадают'
  no_number: 'в ответе нет числа для награды final_number'
  half_character: 'в тексте половина символа, например обрезанный эмодзи'
  template_refuses: 'шаблон чата её не принимает ({reason})'
  template_inconsistent: "шаблон чата начинает этот ответ не так, как его промпт генерации; задайте другой chat_template"
  template_drops_message: "шаблон чата пропускает часть текста; задайте другой chat_template"
  template_mixes_turns: "шаблон чата пишет вопрос или результат инструмента после промпта генерации; задайте другой chat_template"
  template_forbids_reasoning: "есть рассуждение, для которого промпт шаблона чата не оставляет места; задайте для enable_thinking значение false"
  nothing_trained: 'ни один токен не обучается'
  too_long: 'длина больше cutoff_len ({cutoff})'
  over_cutoff: 'нужен cutoff_len {length}, а не {cutoff}'
  beyond_cutoff: 'ответ начинается за пределом cutoff_len ({cutoff})'

file_choices:
  sheet: Лист {sheet}
  hidden_sheet: Лист {sheet} (скрытый)
  header_row: Имена столбцов — в строке {row}
  no_header: "Заголовка нет: назвать столбцы A, B, …"
  read_hidden_rows: Читать и скрытые строки
  encoding: Читать как {encoding}

app:
  title: Tuneboard
  tabs:
    train: Обучение
    data: Данные
    runs: Запуски
    evaluate: Оценка
    predict: Прогноз
    chat: Чат
    export: Экспорт
  cpu: "CPU · ядер: {cores} · {memory:.0f} ГиБ"
  gpu: "{gpu} · {memory:.0f} ГиБ"
  offline: Дашборд не отвечает. Запуски продолжаются без него, а страница обновится, когда он вернётся.
  login_ended: Сеанс завершён. Запуски продолжаются, а введённое вами хранится в этом браузере.
  failed: Дашборд не смог обработать запрос; причина — в его терминале.
  not_done: Последнее действие не выполнено.
  language: Язык

login:
  name: Имя
  password: Пароль
  enter: Войти
  leave: Выйти ({name})
  wrong: Неверное имя или пароль.
  wait: Слишком много попыток. Подождите {seconds} с.

stages:
  sft: Ответы (SFT)
  classify: Метки (классификатор)
  pt: Текст (предобучение)
  dpo: Предпочтения (DPO)
  kto: Хорошие и плохие (KTO)
  rm: Предпочтения (модель награды)
  grpo: Награды (GRPO)
  rloo: Награды (RLOO)
  distill: Учитель (дистилляция)

tuners:
  lora: LoRA
  full: Все веса
  freeze: Freeze
  prompt: Промпт

families:
  decoder: декодер
  vision: визуально-языковая модель
  two_part: энкодер-декодер
  encoder: энкодер

train:
  drop: Перетащите CSV, Excel, JSON, PDF или другой файл
  example: Взять пример
  data_placeholder: Введите путь или перетащите файл ниже
  start: Запустить
  start_sweep: Запустить прогоны ({count})
  start_note: Запуск продолжится, даже если закрыть страницу.
  plan:
    under_a_minute: Меньше минуты
    about: Около {time}
    between: "{low}–{time}"
    minutes: "{count} мин"
    hours: "{count} ч"
    days: "{count} дн."
    bases:
      same_model: По скорости прошлых запусков этой модели на этой машине.
      other_models: По скорости других моделей на этой машине, без учёта скачивания.
      hardware: Грубая оценка по оборудованию этой машины, без учёта скачивания. После первого запуска скорость будет измерена.
    steps: "шагов: {count:,}"
    about_steps: "шагов: около {count:,}"
    each_trial: на прогон
    rate: Learning rate {rate:g}
    memory: "{peak:.1f} из {available:.0f} ГиБ"
  auto:
    start: Найти лучшую
    help: За отведённое время пробует подходящие модели и настройки и ранжирует их вместе с простыми бейзлайнами. Заданные вами параметры сохраняются.
    limit: Лимит времени на поиск лучшей модели
    within: за {time}
  task:
    kinds:
      labels: "Меток: {labels:,}, строк: {rows}."
      multi_label: "Меток: {labels:,} (по нескольку в строке), строк: {rows}."
      json: "Ответы в JSON, строк: {rows}."
      tool_calls: "Вызовы инструментов, строк: {rows}."
      free_text: "Ответы в свободной форме, строк: {rows}."
      preferences: "Выбранные и отклонённые ответы, строк: {rows}."
      good_bad: "Хорошие и плохие ответы, строк: {rows}."
      plain_text: "Обычный текст, строк: {rows}."
    multilingual: Этому тексту нужна многоязычная модель.
    fitted: Модель и этап подобраны под данные.
    offers:
      classifier: Классификатор учит метки быстрее и обычно лучше.
      stage: Этим данным подходит другой этап.
      model: Этим данным подходит другая модель.
    use: Взять {choice}
    use_classifier: Классификатор {choice}
  at_hand:
    title: Основные параметры
    quantization_bit: QLoRA
    "off": Выкл.
    bits: "{count}-бит"
  more: Другие параметры
  find: Найти параметр
  not_found: Подходящих параметров нет.
  none: нет
  verdict:
    title: На чём будет учиться модель
    empty: Перетащите файл с промптами и ответами или возьмите пример. Здесь появится первая строка.
    unread: Первая строка появится здесь, когда данные удастся прочитать.
    rows: "строк: {rows:,}"
    one_row: 1 строка
    many_rows: "строк: не меньше {rows:,}"
    more_files: и ещё {count}
    one_more_turn: Ещё 1 сообщение
    more_turns: "Ещё сообщений: {count}"
    roles:
      system: Система
      user: Промпт
      assistant: Ответ
      chosen: Выбран
      rejected: Отклонён
      good: Хороший
      bad: Плохой
      reference: Эталон
      tool: Инструмент
      text: Текст
      label: Метка
    more_labels: "и ещё меток: {count:,}; строк у каждой: от {fewest:,} до {most:,}"
    more_even_labels: "и ещё меток: {count:,}; строк у каждой: {most:,}"
    remote: Датасет с Hub читается при проверке или обучении.
    tokens: "ID токенов: {count:,}"
    audit: Проверить все строки на вкладке «Данные»
  memory:
    ram: Память
    gpu: Видеопамять (VRAM)
    needs: около {peak:.1f} из {available:.1f} ГиБ
    basis: Оценка для примеров длиной примерно до {longest:,} ток.
    checkpointed: "Оценка для примеров длиной примерно до {longest:,} ток.; слоёв с градиентным чекпоинтингом: {count} из {layers}."
    too_much: Скорее всего, памяти не хватит.
    remedies: "Поможет любой из вариантов:"
    smaller: Выберите модель поменьше.
  yaml: config.yaml
  yaml_note: Правьте его здесь или запустите через tuneboard train.
  load: Загрузить YAML
  save: Сохранить YAML
  suggested: Рекомендуемые модели
  models:
    placeholder: Найдите модель или введите путь
    downloaded: Скачана
    encoder: Энкодер
    multilingual_encoder: Многоязычный энкодер
    encoder_basis: Энкодер учит метки быстрее чат-модели. Для текста не на английском берите многоязычный.
    gated: По запросу
    private: Приватная
    size_unknown: Размер неизвестен
    basis: Размер указан в параметрах. Память оценена для LoRA на этой машине.
    none: Нет подходящих моделей, которые можно здесь обучить.
    fit:
      fits: Помещается
      slow: Помещается, на CPU медленно
      qlora: Только с QLoRA
      too_large: Слишком велика
    hub:
      pending: Поиск на Hugging Face Hub…
      local: Это может быть путь, запуск или секрет, поэтому поиск на Hub не выполняется.
      offline: Задана HF_HUB_OFFLINE, поэтому обучить можно только скачанную модель.
      rate_limited: Слишком много запросов к Hub. Повторите через несколько минут или введите идентификатор целиком.
      unreachable: Не удалось выполнить поиск на Hub. Идентификатор можно ввести целиком.
  replaced: Конфиг заменён.
  step_back: Вернуть прежний
  messages:
    offline: Дашборд не отвечает, поэтому ничего запустить нельзя. Конфиг хранится в этой вкладке, пока он не вернётся.
    login_ended: Сеанс завершён, поэтому ничего запустить нельзя. Конфиг хранится в этой вкладке.
    failed: Дашборд не смог обработать этот запрос; причина — в его терминале. Конфиг хранится в этой вкладке.
    waiting: Дашборд ещё не ответил. Запуск откроется, как только придёт ответ.
    one_file: Перетаскивайте по одному файлу. Несколько файлов или папку можно сложить в один zip-архив.
    not_uploaded: Файл не загружен. Перетащите его снова, когда дашборд ответит.
    not_a_config: Этот файл слишком велик для конфига.
  search:
    at_top: «{label}» находится в начале формы.
    applies_when: «{label}» действует, когда {conditions}.
    has_value: «{label}» — {values}
    lacks_value: «{label}» — не {value}
    is_empty: поле «{label}» пусто
    is_on: параметр «{label}» включён
    is_off: параметр «{label}» выключен
    has_experts: модель является смесью экспертов
    takes_images: модель принимает изображения

cures:
  titles:
    control_codes: Управляющие коды
    label_spellings: Написание меток
    too_long: Слишком длинные строки
    dropped: Отброшенные строки
    blank_labels: Строки без метки
    overlap: Пересечение с тестовыми данными
    near_overlap: Нечёткие дубликаты тестовых данных
    conflicts: Противоречивые ответы
    ties: Ответы с равным числом голосов
    duplicates: Дубликаты
    near_duplicates: Нечёткие дубликаты
  one:
    duplicates: Исключить 1 дубликат
    near_duplicates: Исключить 1 нечёткий дубликат
    conflicts: Исключить 1 строку в меньшинстве
    ties: Исключить 1 спорную строку
    overlap: Исключить 1 строку из обучения
    near_overlap: Исключить 1 строку из обучения
    dropped: Исключить 1 отброшенную строку
    too_long: Исключить 1 длинную строку
    blank_labels: Исключить 1 строку без метки
    label_spellings: Исправить написание в 1 строке
    control_codes: Убрать коды из 1 строки
  several:
    duplicates: Исключить дубликаты ({count})
    near_duplicates: Исключить нечёткие дубликаты ({count})
    conflicts: Исключить строки в меньшинстве ({count})
    ties: Исключить все спорные строки ({count})
    overlap: Исключить строки из обучения ({count})
    near_overlap: Исключить строки из обучения ({count})
    dropped: Исключить отброшенные строки ({count})
    too_long: Исключить длинные строки ({count})
    blank_labels: Исключить строки без метки ({count})
    label_spellings: Исправить написание в строках ({count})
    control_codes: Убрать коды из строк ({count})
  set_option: Задать {option} = {value}
  notes:
    duplicates: Останется по одному экземпляру. Оставьте все, если хотите придать им больший вес.
    near_duplicates: Они отличаются регистром, пунктуацией, опечаткой или несколькими словами в длинном тексте. Останется по одному экземпляру.
    conflicts: Где большинство строк согласны, можно оставить их ответ. При равенстве голосов решать вам.
    overlap: Тестовые данные не изменятся, а эти промпты будут учитываться в метриках.
    near_overlap: Они завышают метрики. Тестовые данные не изменятся.
    dropped: Исправьте те, что важны, или исключите их.
    blank_labels: Исключите их, если они просто ещё не размечены.
    label_spellings: Если это разные метки, переименуйте их.
    control_codes: Уберите их, если модель не должна их выучить.
  free_text: Несколько хороших ответов на один промпт не вредят. Если верен только один, выберите его.
  reasons:
    duplicates: "Дубликат: {where}"
    near_duplicates: Почти то же, что {where}
    conflicts: "Оставлен другой ответ: {where}"
  votes_note: "Сначала разберите противоречивые ответы: дубликаты считаются голосами за них."
  stream_note: Проверены только первые строки потока, поэтому могут найтись и другие.
  show_rows: Показать строки
  show_rows_of: Показать строки {name}
  done: "Готово: {label}."
  undo: Отменить
  file_unchanged: Это новая версия данных. Ваш файл не изменился.
  audit_again: Исправить на вкладке «Данные»
  compare:
    open: Сравнить ответы
    title: Какой ответ верен?
    about: Строки с другими ответами исключаются. Если пропустить промпт, останутся все его ответы.
    none: Ни один
    skip: Пропустить
    open_pairs: Сравнить
    about_pairs: "Показано пар: {count}. Различия выделены."
    stays: Остаётся
    goes: Исключается
    test_row: тестовая строка
    made: синтетическая
    votes: ×{count:,}
    range: "{first:,}–{last:,} из {count:,}"
    apply: Исключить строки ({count})

data:
  empty_title: Данных пока нет
  empty_text: Перетащите файл на вкладку «Обучение». Здесь будет видно, чему модель на нём научится.
  views:
    title: Разделы вкладки «Данные»
    audit: Проверка
    rows: Строки
  rows_title: Первые строки
  not_used: (не используется)
  add_column: Добавить столбец
  sheet: Лист
  hidden_sheet: "{sheet} (скрытый)"
  header_row: Строка заголовка
  click_header: Нажмите на строку, чтобы сделать её заголовком.
  classifier_roles:
    prompt: Столбец текста
    response: Столбец метки
    query: Дополнение к тексту
  roles:
    prompt: Столбец промпта
    response: Столбец ответа
    query: Дополнение к промпту
    system: Системный промпт
    messages: Диалог
    text: Обычный текст
    chosen: Выбранный ответ
    rejected: Отклонённый ответ
    kto_tag: Хороший или плохой
    images: Изображения
  shapes:
    pair: промпты и ответы
    conversation: диалоги
    preference: пары предпочтений
    text: обычный текст
    template: строки по шаблону
    tokens: ID токенов
  needs:
    language_modeling: "обычный текст: текстовые файлы или столбец с текстом"
    preference: промпт с выбранным и отклонённым ответами
    unpaired_preference: ответы с меткой true или false либо пары предпочтений
    prompt_only: промпты
    classification: текст с одной или несколькими метками
  choices:
    columns: "{shape}: {columns}"
    label_marks: Он помечает хорошие и плохие ответы. Пропустить плохие.
    label_ignored: Не учитывать его и использовать все строки.
    label_answers: Это и есть ответ.
    add_to_prompt: Добавить в промпт.
    hold_out: Отложить реальные строки ({count})
    leave_out_of_prompt: Не добавлять.
    train: Для обучения
    validation: Для валидации
    test: Оставить для теста
    ignore: Не использовать
    use_file: Взять {file}
  unused: "Не используются: {columns}"
  from_platform: "{shape} ({platform})"
  read_as: "{shape}; столбцы: {columns}."
  to_start: К запуску обучения
  to_options: Изменить параметры
  validation_file: для валидации
  more_files: "и ещё файлов: {count:,}"
  ready: Готово к обучению
  refused: Запуск будет отклонён
  summary: Проверка
  labels:
    shape: тексты и метки
    note: Обучающие + отложенные строки
    several: по нескольку в строке
    unlabelled: "Строк без меток: {count:,}"
  measures:
    labels: Метки
    rows: Прочитано строк
    examples: Оставлено
    dropped: Отброшено
    truncated: Обрезано ответов
    trained: Токены в лоссе
  held_out: "{count:,} на валидацию"
  of_tokens: из {tokens:,}
  clean: Точных и нечётких дубликатов, противоречий, обрезанных ответов и непригодных строк не найдено.
  download: Скачать отброшенные строки
  show_row: Показать строку {row}
  lengths: Длина в токенах
  length_facts: "Медиана: {median:,}, максимум: {longest:,}. Сверх макс. длины последовательности ({cutoff:,}): {over_cutoff:,}."
  cutoff: предел {cutoff:,}
  bin: "От {low:,} до {high:,} ток.: {count:,}"
  example: Как это видит модель
  example_number: Пример
  previous: Назад
  next: Далее
  source: "{file}, строка {row:,} · токенов: {tokens:,}, в лоссе: {trained:,}"
  image_tokens: "[токенов изображения: {count:,}]"
  several: При обучении пример делится на последовательности, всего их {count}.
  legend:
    context: контекст
    trained: в лоссе
    special: спецтокен
    weighted: другой вес
  weight: вес {weight:g}

rows:
  search: Поиск по строкам
  reading: Чтение строк…
  none: Подходящих строк нет.
  dataset: Датасет
  filter: Какие строки показывать
  filters:
    all: Все строки
    changed: Изменённые
    left_out: Исключённые
    dropped: Отброшенные
    made: Синтетические
  label: Метка
  all_labels: Все метки
  show_all: Показать все строки
  row: Строка
  range: "{first:,}–{last:,} из {count:,}"
  keys: ↑ ↓ — переход · Enter — изменить · Delete — исключить
  add: Добавить строку
  leave_out: Исключить
  put_back: Вернуть
  leave_out_all: Исключить эти
  put_back_all: Вернуть эти
  states:
    corrected: Исправлена
    added: Добавлена
    left_out: Исключена
    dropped: Отброшена
    made: Создана моделью {teacher}
  history: Изменения
  undo: Отменить
  redo: Повторить
  done:
    undo: Отменено.
    redo: Повторено.
  changes:
    correct: "Строка {row} исправлена: {columns}"
    add: Добавлена строка
    leave_out: Строка {row} исключена
    put_back: Строка {row} возвращена
    revert: Строка {row} снова в исходном виде
    leave_out_all: "Исключено строк: {count}"
    put_back_all: "Возвращено строк: {count}"
    forget: "Удалено неприменимых правок: {count}"
    edits: "Правок: {count:,}"
    take_over: "Перенесено изменённых строк из прежней загрузки: {found} из {count}"
  earlier: "Используется: {version}."
  earlier_note: Править можно только последнюю версию. Выберите её выше или отмените более поздние изменения.
  restore: Продолжить отсюда
  forget: Удалить эти правки
  take_over: Перенести их
  form:
    title: Строка {row}
    new: Новая строка
    save: Сохранить
    cancel: Отмена
    keys: Ctrl+Enter — сохранить
    revert: Вернуть исходную
    speaker: Роль
    message: Сообщение
    more: Остальные ключи сообщения в JSON
    add_turn: Добавить сообщение
    remove_turn: Удалить это сообщение
    no_label: (без метки)
    add_label: Добавить метку…
    new_label: или введите новую
    fixed: Значение слишком велико для правки здесь. Оно останется как есть.

versions:
  original: Оригинал
  number: Версия {number}
  unsaved: С правками
  latest: "{version} (последняя)"
  choose: Какую версию {name} использовать
  in_use: "{name}: {version}."
  counts:
    corrected: "исправлено: {count:,}"
    left_out: "исключено: {count:,}"
    added: "добавлено: {count:,}"
  use_latest: Взять последнюю
  earlier_upload: Вы правили файл {name}, загруженный раньше. В этой загрузке тех правок нет.
  open_rows: Перенести их в разделе «Строки»
  review: Показать изменения
  download: Скачать
  delete: Удалить все правки и версии
  confirm_delete: Удалить все правки и все версии этих данных для всех пользователей? Оригинал останется. Это необратимо.
  unmatched: "Файл {name} изменился после правки. Правок, которые больше не находят свою строку и поэтому не применены: {count:,}."

runs:
  empty_title: Запусков пока нет
  empty_text: Выберите модель и данные на вкладке «Обучение» и нажмите «Запустить».
  go_train: К обучению
  missing: Этого запуска нет в рабочей папке. Возможно, он удалён.
  columns:
    name: Запуск
    state: Статус
    steps: Шаги
    validation: Валидация
    model: Модель
    user: Автор
    disk: Диск
  about: "{model} · {stage} · {method} · {data}"
  started_from: на основе {name}
  measures:
    loss: Лосс
    eval_loss: Вал. лосс
    best_eval_loss: Лучший вал. лосс
    reward: Награда
    eval_reward: Вал. награда
    validation: Вал. {metric}
    throughput: Токенов/с
    ram: Память
    vram_reserved: Видеопамять
    elapsed_time: Прошло
  gib: "{value:.1f} ГиБ"
  progress: Прогресс
  show_log: Показать лог
  actions:
    abort: Прервать
    kill: Убить процесс
    save: Сохранить
    sooner: Раньше
    later: Позже
    cancel: Отменить
    resume: Продолжить
    evaluate: Оценить
    predict: Прогноз
    chat: Чат
    export: Экспорт
    clone: Клонировать
    further: Дообучить
    fix: Исправить в копии
    delete: Удалить
  confirm_delete: Удалить {name} вместе с моделью, чекпоинтами и всем остальным в {path}? Загруженные для него файлы, проверки и кеш данных тоже удалятся, если больше нигде не используются. Ваши собственные файлы останутся. Это необратимо.
  saved: Сохранено на шаге {step:,} ·
  summary:
    title: Итоги
    memory: Пик памяти
    peak: "{peak_ram:.1f} ГиБ"
    peak_gpu: "{vram_reserved:.1f} ГиБ на GPU и {peak_ram:.1f} ГиБ в ОЗУ"
    times: Время
    seconds: Обучение — {train}, загрузка модели — {load:.1f} с, всего с момента запуска — {whole}
    checkpoints: Чекпоинты
    last: Последний — {last_checkpoint}.
    none: Удалены.
    last_and_best: Последний — {last_checkpoint}, лучший — {best_checkpoint}.
    parameters: Параметры модели
    trained: "Обучаемых: {trainable_parameters:,} из {parameters:,} ({share:.2%})"
    data: Данные
    examples: "Обучающих примеров: {training:,}, отложенных: {validation:,}; длина в токенах от {min:,.0f} до {max:,.0f}, в среднем {mean:,.0f}"
  resumes_from: Запуск можно продолжить с шага {step:,}.
  resumes_anew: Чекпоинта нет, поэтому кнопка «Продолжить» начнёт обучение заново.
  log: Лог
  details: Настройки, выбранные для запуска
  folder: Папка
  execution: Вычисления
  passes: "Токенов в микробатче: до {pass_tokens:,}; слоёв с градиентным чекпоинтингом: {checkpointed_layers}."
  paths:
    fast: Быстрый режим
    stock: Стандартный режим
  best: "Лучший лосс на валидации: {loss:.3f}, на шаге {step:,}."
  best_reward: "Лучшая награда на валидации: {reward:.3f}, на шаге {step:,}."
  rollouts: Ответы, сгенерированные на шаге {step:,}
  answer: Ответ
  chosen: Модель запуска — чекпоинт шага {step:,}.
  ended_with: Результат — чекпоинт шага {step:,}.
  stopped_by: Остановлен по правилу {rule}.
  rule_fired: "{actions}; срабатываний: {times:,}, с шага {first_step:,} по {last_step:,}"
  samples: Примеры ответов
  sample_step: Шаг {step:,}
  rows_of_step: Строки шага {last:,}
  rows_of_steps: Строки шагов {first:,}–{last:,}
  more_rows: и ещё {count:,}
  no_rows: Строки этого шага не записаны.
  close: Закрыть
  search: "Поиск: имя, модель, заметки"
  no_match: Запуски не найдены.
  started_by: "Автор: {name}"
  name: Имя
  notes: Заметки
  notes_hint: Что пробовали и что выяснили
  notes_state:
    saving: Сохранение…
    saved: Сохранено
    unsaved: Ещё не сохранено. Текст хранится в этом браузере.
  notes_stranded: "Эти заметки не сохранены:"
  notes_discard: Удалить их
  disk: "На диске: {size}. Чекпоинтов: {count}."
  prune: Удалить лишние чекпоинты ({count:,} шт., {size})
  confirm_prune: Удалить лишние чекпоинты ({count:,} шт., {size})? Останутся результат, лучший чекпоинт и тот, что нужен для продолжения.
  open_title: Открыть архив или папку
  open: Открыть
  foreign: Читается из папки {path}; её содержимое не меняется.
  confirm_forget: Убрать запуск из списка вместе с его оценками? Папка {path} останется как есть.

compare:
  title: "Запусков в сравнении: {count}"
  tick: Сравнить {name}
  tick_more: Отметьте ещё один запуск для сравнения.
  scores: Метрики
  evaluated: "Оценка: {measure}"
  verdict: Вывод
  not_evaluated: Оцените запуски, чтобы увидеть здесь метрики их ответов.
  unfair: Метрики этих запусков посчитаны на разных строках или токенах, поэтому напрямую их сравнивать нельзя.
  differences: Различия в параметрах
  alike: Все параметры совпадают.
  trial: Прогон {number} из перебора
  finished: "Завершено прогонов: {done} из {count}"
  in_state: "{state}: {count}"
  go_on_next: Продолжить с лучшим из оставшихся
  evaluate_next: Оценить лучший из оставшихся
  on_shared_rows: Оценки проводились на разных строках, поэтому метрики ответов здесь посчитаны только по общим (их {count:,}).
  losses_differ: Метрики валидации и лоссы посчитаны на разных строках или токенах, поэтому сравнивайте по другим метрикам.
  leaderboard: Рейтинг
  go_on: Продолжить с лучшим
  evaluate: Оценить лучший
  confirm_delete: Удалить перебор {name} и все его прогоны, кроме лучшего? Загруженные для них файлы, проверки и кеш данных тоже удалятся, если больше нигде не используются. Ваши собственные файлы останутся. Это необратимо.

auto_sweep:
  title: Автоподбор
  task: "{kind}. Строк для обучения: {train:,}, для выбора победителя: {validation:,}, для его теста: {test:,}."
  kinds:
    labels: Одна метка из {labels}
    multi_label: Любые метки из {labels}
    json: Ответы в JSON
    tool_calls: Вызовы инструментов
    free_text: Свободный текст
    preferences: Предпочтения
    good_bad: Хорошие и плохие ответы
    plain_text: Обычный текст
  time: "{spent:.1f} из {limit:g} мин"
  started: "Автоподбор {name}: {limit:g} мин."
  trial: "Прогон {number}, {model}: {state} {score}"
  testing: Победитель сравнивается с бейзлайнами на тесте.
  planning: В конце победитель сравнивается с бейзлайнами на строках, которых не видит ни один прогон.
  columns:
    model: Модель
    speed: Строк/с
    size: Параметры
    time: Обучение
  measures:
    eval_accuracy: Вал. точность
    eval_macro_f1: Вал. macro-F1
    eval_micro_f1: Вал. micro-F1
    eval_field_f1: Вал. F1 по полям
    eval_call_f1: Вал. F1 по вызовам
    eval_exact_match: Вал. точное совпадение
    eval_rouge_l: Вал. ROUGE-L
    eval_bits_per_byte: Вал. бит на байт
    eval_loss: Вал. лосс
    eval_margin: Вал. отрыв
    eval_reward: Вал. награда
  refit: повтор прогона {number} с валидационными строками
  shortened: "{share:.0%} шагов"
  number: Прогон {number}
  prior_decided: Валидационных строк ({rows}) мало, чтобы различить эти результаты, поэтому побеждает модель, которая обычно лучше.
  refit_wins: Победитель обучался и на валидационных строках. В скобках — результат прогона, который он повторяет.
  short_test: Времени не хватало, поэтому в тест не вошли медленные бейзлайны и, возможно, часть строк. Для полного теста оцените победителя.
  untested: Победитель ещё не протестирован. Продолжите подбор или оцените победителя.
  test: "Победитель на тесте (строк: {rows:,}): {measure}"
  interval: 95%-й интервал
  details: Открыть тест
  winner: "Победитель — {name}. Дальше: tuneboard predict {name} FILE --to OUT или tuneboard export {name} --to DIR"
  untested_winner: "Пока лидирует {name}. Чтобы протестировать: tuneboard evaluate {name}"

damage:
  missing: отсутствует
  empty: пуст
  cut_short: обрезан
  not_json: не является JSON
  not_a_record: не является записью Tuneboard
  wrong_values: "не содержит верных значений для: {keys}"
  unreadable: "не читается: {reason}"
  label: Восстановлен

subject:
  run: Запуск
  run_or_model: Запуск или любая модель
  against: С чем сравнить
  against_base: Базовая модель
  against_nothing: Без сравнения
  against_step: Чекпоинт шага {step:,}
  checkpoint: Веса
  final: Итоговый результат
  final_best: Итоговый результат (шаг {step:,}, лучший)
  step: Чекпоинт шага {step:,}
  best_step: Чекпоинт шага {step:,} (лучший на валидации)

advice:
  training: "{metric} на обучении"
  validation: "{metric} на валидации"
  max_steps: "шагов: {count}"
  num_train_epochs: "эпох: {count}"
  actions:
    use_best: Взять лучший чекпоинт
    retry: Повторить с меньшим LR
    train_longer: Учить дольше
  followed: Открыть {name}

best:
  is_result: "Результат — чекпоинт шага {step:,}: {metric} на валидации {value} против {last_value} на шаге {last_step:,}."
  is_noise: Результат — последний шаг. На шаге {step:,} {metric} на валидации лучше ({value} против {last_value}), но в пределах случайного разброса.
  metrics:
    eval_loss: лосс
    eval_answer_accuracy: точность
    eval_accuracy: точность
    eval_micro_f1: micro-F1
    eval_reward: награда

evaluate:
  more_rows: "Чтобы строк было больше, оцените второй файл с ответами. Или обучите заново с большим val_size: тогда отложится больше строк."
  choose_file: "Выбрать файл"
  about: Сравнивает модель с альтернативами на строках, которых не было в обучении.
  start: Оценить
  drop: Взять другой файл
  idle_title: Оценки пока нет
  idle_text: Здесь появятся вывод, метрики и все ответы.
  earlier: Другие оценки
  held_out: отложенные строки
  answers_in: Ответы — в столбце {column}.
  no_answers: Ответов нет. Не считать метрики.
  show: Показать
  scores: Все метрики
  scores_note: "В скобках — 95%-й интервал. Предел длины ответа в токенах: {tokens:,}."
  interval: "{value} (от {low} до {high})"
  range: от {low} до {high}
  points: "{value} пункта"
  interval_note: В скобках — 95%-й интервал.
  against: Сравнение с {name}
  against_both: Базовая и бейзлайны
  baselines: Бейзлайны
  turns: Строки ({rows:,}) — это реплики ассистента в диалогах ({conversations:,}). Интервалы считаются по диалогам.
  constrained: В прогнозе каждый ответ ограничен форматом запуска, и часть ответов ({count:,}) меняется. {measure} при этом — {value}.
  held:
    title: Как в прогнозе
    text: "В прогнозе каждый ответ ограничен метками или JSON-схемой запуска, а в чате и экспорте — нет. Ответов, которые от этого меняются: {count:,}."
  precision: Precision
  recall: Recall
  never_expected: нет в эталонах; в ответах {count:,}×
  labels:
    title: Метрики по меткам
    text: Сначала самые слабые. Precision — как часто выданная метка верна, recall — какая доля её строк её получает.
    name: Метка
    support: Строк
  fields:
    title: Метрики по полям
    text: Сначала самые слабые. Значение должно совпасть точно. Null, пустой текст и пропущенное поле считаются отсутствием значения.
    name: Поле
    support: Значений
  tools:
    title: Вызовы инструментов
    text: Вызов верен, если верны инструмент и все аргументы. Порядок параллельных вызовов не важен.
    name: Инструмент
    support: Вызовов
    outcomes:
      expected: Ожидалось
      right: Верно
      wrong_arguments: Не те аргументы
      wrong_tool: Не тот инструмент
      missed: Пропущено
      needless: Лишние
  matrix:
    title: Матрица ошибок
    text: По строкам — эталоны, по столбцам — ответы. Нажмите на число, чтобы увидеть эти примеры.
    part: Топ-{count:,} по ошибкам
    whole: Все ({count:,})
    others: Другие метки
    not_a_label: Не метка
  cell: "{label} → {answer}"
  all_rows: Все строки
  beside: Ответы для сравнения
  changes_from: "С чем сравнивается: {name}"
  source_turn: "{file}, строка {row}, реплика {turn}"
  wrong: Неверно
  confidence: уверенность {confidence:.1%}
  predicted: "В прогнозе: {answer}"
  confusions: Самые частые ошибки
  times: Случаев
  answers: Ответы
  prompt: Промпт
  reference: Эталон
  source: "{file}, строка {row}"
  loss: лосс {loss:.3g}
  reward: награда {reward:.3g}
  rejected: "Отклонённый: {answer}"
  liking: · выбранный {right:.3g}, отклонённый {wrong:.3g}
  cut: (обрезано)
  stopped_early: '(остановлено: совпадение уже невозможно)'
  no_rows: Таких строк нет.
  page: "{first:,}–{last:,} из {count:,}"
  changes:
    all: Все
    wrong: Ошибки
    improved: Лучше
    regressed: Хуже
    win: Победы
    tie: Ничьи
    loss: Поражения
    inconsistent: Зависит от порядка
    unjudged: Без решения
    same: Так же
  overlap_changes:
    improved: Ближе по словам
    regressed: Дальше по словам
  models:
    base: Базовая
    tuned: Дообученная
    model: Модель
    difference: Разница
  measures:
    loss: Лосс
    perplexity: Перплексия
    token_accuracy: Точность по токенам
    exact_match: Точное совпадение
    json_valid: Валидный JSON
    accuracy: Точность
    macro_f1: Macro-F1
    micro_f1: Micro-F1
    exact_set: Точный набор
    field_f1: F1 по полям
    call_f1: F1 по вызовам
    right_tool: Верный инструмент
    right_arguments: Верные инструмент и аргументы
    missed_calls: Пропущенные вызовы
    needless_calls: Лишние вызовы
    confidence: Средняя уверенность
    calibration_error: Ошибка калибровки
    rouge_1: ROUGE-1
    rouge_2: ROUGE-2
    rouge_l: ROUGE-L
    recalled: Воспроизведено фактов
    bleu: BLEU
    ended: Завершены токеном EOS
    general_loss: Лосс на общем тексте
    margin: Отрыв
    preferred: Точность предпочтений
    reward: Награда
    reverse_kl: Обратная KL с учителем
    forward_kl: Прямая KL с учителем
    teacher_agreement: Топ-токен как у учителя
    judge_wins: Победы по мнению судьи

judge:
  title: "Судья: {name}"
  score: "Соперник — {rival}; строк: {rows:,}. Побед: {wins:,}, ничьих: {ties:,}, поражений: {losses:,}. Если считать ничью половиной победы, доля побед — {value:.1%}; 95%-й доверительный интервал — от {low:.1%} до {high:.1%}."
  rows_needed: "Чтобы отличить долю побед {rate:.0%} от 50%, нужно строк: около {rows:,}."
  without: "По остальным метрикам:"
  does_not_decide: У этих ответов есть своя точная метрика, и вывод опирается на неё.
  no_verdict:
    inconsistent:
      title: "Вывода нет: судья противоречит сам себе."
      text: Когда ответы меняются местами, он выбирает тот же ответ в {agreement_value:.0%} строк (из {agreement_rows:,}). Для вывода нужно две трети. Возьмите судью сильнее или уточните критерии.
    too_few:
      title: "Вывода нет: слишком мало строк, чтобы подтвердить согласованность судьи."
      text: "Строк, где он назвал победителя: {agreement_rows:,}. При таком числе согласованность может быть случайной. Дайте судье больше строк."
    only_ties:
      title: "Вывода нет: судья объявил ничью в каждой строке."
      text: Так же ответил бы судья, который не читает ответы, поэтому равенство моделей этим не доказано.
    failed_probe:
      title: "Вывода нет: судья не отличает верный ответ от постороннего."
      text: "Он предпочёл эталон промпта эталону другой строки лишь в части попыток: {probe_right} из {probe_rows}. Возьмите судью сильнее и проверьте, что критерии требуют ответа по существу промпта."
    incomplete:
      title: "Вывода нет: слишком много строк осталось без решения."
      text: Судья не дал результата более чем для пятой части полученных строк, а именно в них одна из моделей может проигрывать.
    over_cap:
      title: "Вывода нет: лимит токенов исчерпан до первого решения судьи."
      text: Увеличьте max_judge_tokens и повторите оценку. Ответы заново не генерируются.
    identical:
      title: Обе модели отвечают одинаково в каждой строке.
      text: Поэтому судье нечего было сравнивать.
    failed:
      title: "Вывода нет: сбой судьи."
      text: Повторите оценку, когда он заработает. Ответы заново не генерируются.
    unfinished:
      title: "Вывода нет: судья не закончил работу."
      text: Повторите оценку. Ответы заново не генерируются.
  agreement: "Согласованность: при обоих порядках выбран один и тот же ответ в {value:.0%} строк, где выбор сделан хотя бы при одном (их {rows:,}; 95%-й интервал — от {low:.0%} до {high:.0%}). Случайный выбор даёт не больше 50%."
  probe: "Контрольная проверка: попыток, где судья предпочёл эталон промпта более длинному постороннему ответу, — {right} из {rows}."
  ties: "Ничьих из-за одинаковых ответов: {identical:,}; из-за того, что решение зависит от порядка: {inconsistent:,}."
  passages: "Строк, где судья видел исходный фрагмент: {count:,}."
  tokens: "Судья потратил токенов: {total:,} (на входе {prompt_tokens:,}, на выходе {completion_tokens:,})."
  reused: Ответы и остальные метрики взяты из прежней оценки с теми же весами, строками и параметрами.
  longer: Среди строк с победителем более длинный ответ побеждает в {count:,} из {decided:,}. Возможно, судья ориентируется на длину.
  also_is:
    teacher: Судья — это также учитель этой модели или автор её строк. Судья склонен предпочитать ответы, похожие на его собственные.
    subject: Судья — это сама оцениваемая модель. Судья склонен предпочитать собственные ответы.
    rival: Судья — это модель, с которой идёт сравнение. Судья склонен предпочитать собственные ответы.
  unjudged: "Строки без решения, не засчитанные ни одной модели: {reasons}."
  counted: "{reason}: {count:,}"
  notes:
    identical: одинаковые ответы
    inconsistent: решение зависит от порядка
    too_long: слишком длинно для судьи
    refused: отказ
    unreadable: решение не удалось разобрать
    cut_off: решение обрезано
    failed: сбой запроса
    images: есть изображения, но нет эталона
    over_cap: сверх лимита токенов
    not_asked: судья уже был остановлен
  card_default_rubric: Судья — {name}, со стандартными критериями Tuneboard.
  card_own_rubric: Судья — {name}, с собственными критериями автора.
  results:
    win: Победа
    tie: Ничья
    loss: Поражение
  said: Судья
  order: "A: {a}, B: {b}"
  prefers: "Лучше: {name}"
  use: Спросить модель-судью
  settings: Критерии и лимит токенов
  default_rubric: Вернуть стандартные критерии
  win_rate: Доля побед
  self_agreement: Согласованность
  of_rows: "строк: {rows:,}"
  rubric: Критерии
  offer: Свободный ответ может быть верен в разных формулировках. Модель-судья скажет, какой из двух ответов в каждой строке лучше.
  choose: Выбрать судью
  edit: Изменить судью или критерии

verdict:
  headlines:
    beats_all: "Эта модель лучше всех бейзлайнов."
    no_call: "У этой модели нет ни одного верного вызова инструмента."
    no_value: "У этой модели нет ни одного верного значения поля."
    no_label: "Эта модель не находит ни одной метки."
    no_fact: Эта модель не воспроизводит ни одного факта.
    better: Эта модель лучше, чем {rival}.
    worse: Эта модель хуже, чем {rival}.
    closer: Эта модель отвечает ближе к эталонам, чем {rival}.
    prefers: Эта модель предпочитает хорошие ответы сильнее, чем {rival}.
    nearer_teacher: Эта модель ближе к своему учителю, чем {rival}.
    fits: Эта модель предсказывает текст лучше, чем {rival}.
    judged: По мнению судьи, эта модель отвечает лучше, чем {rival}.
    judged_worse: По мнению судьи, эта модель отвечает хуже, чем {rival}.
    mixed: По собственным ответам эта модель слабее, чем {rival}.
    too_few: "Слишком мало строк, чтобы понять, что лучше: эта модель или {rival}."
    as_good: Эта модель примерно так же хороша, как {rival}.
    same: Эта модель показывает тот же результат, что и {rival}.
    all_wrong: Эта модель не ответила верно ни в одной строке.
  scores: "{measure}: {ours} против {theirs} ({rival}); строк: {rows:,}."
  difference: 95%-й доверительный интервал разницы — от {low} до {high}.
  but_answers: Но на собственных ответах метрика «{measure}» — {ours} против {theirs}.
  rows_needed: "Чтобы выявить разницу в {gap}, нужно строк: около {rows:,}."
  alone:
    title: "{measure}: {ours}."
    text: "Строк: {rows:,}. 95%-й доверительный интервал — от {low} до {high}."
  all_seen:
    title: "Вывода нет: модель обучалась на всех этих промптах."
    text: Ответы на эти строки ({rows:,}) показывают, что она запомнила, а не как справится с новыми. Оцените её на строках, которых она не видела.
  all_seen_by_one:
    title: "Вывода нет: на каждом из этих промптов обучалась одна из двух моделей."
    text: Ответы на эти строки ({rows:,}) показывают, что модели запомнили. Сравните их на файле со строками, которых не видела ни одна.
  teacher_gone: Учитель ({name}) пропал или изменился, поэтому близость к нему не измерена.
  unscored:
    title: Нет эталонов для подсчёта метрик.
    text: У этих промптов ({rows:,}) нет ответов, поэтому судить вам.
  titles:
    commonest: Самый частый ответ
    tfidf: Tf-idf
    few_shot: Базовая с few-shot
    embeddings: Эмбеддинги базовой
  names:
    base: базовая модель
    commonest: самый частый ответ
    tfidf: tf-idf
    few_shot: базовая модель с few-shot
    embeddings: эмбеддинги базовой модели
  cut_off: "Ответов, обрезанных на пределе в {tokens:,} ток.: {count:,} из {rows:,}. Они оценены как есть."
  base_stopped: Базовая модель многословна, поэтому её ответы ({count:,}) остановлены, как только совпадение стало невозможным. Её ROUGE, BLEU и доля завершённых ответов не приводятся. Чтобы получить их, задайте max_new_tokens.
  rival_cut_off: "Обрезанных ответов у соперника ({rival}): {count:,}."
  limit_too_low: Этот предел ниже автоматического и мог занизить метрики. Увеличьте max_new_tokens или оставьте его пустым.
  mostly_wrong: И всё же в большинстве строк модель ошибается.
  limits:
    recalled: Факт считается воспроизведённым, если в ответе есть его числа и большинство его слов. Так можно пропустить верный ответ и засчитать неверный, поэтому прочитайте несколько.
    nearer_teacher: Близость измеряется на каждом токене ответов самого учителя. Верны ли эти ответы, так не узнать.
    closer: ROUGE-L считает общие слова ответа и эталона. Верен ли ответ и полезен ли он, так не узнать, поэтому прочитайте несколько.
    prefers: Метрика показывает, как модель ранжирует готовые ответы. Хороши ли её собственные, так не узнать, поэтому прочитайте несколько.
    fits: Лосс показывает, насколько хорошо модель предсказывает эталоны. Верны ли её собственные ответы, так не узнать.
    judged: Судья — тоже модель и может ошибиться при обоих порядках. Прочитайте несколько его обоснований.
  still_rejected: В большинстве строк модель всё ещё предпочитает отклонённый ответ, так что её собственные ответы могли пока не улучшиться.
  only_objective: Метрика «{measure}» улучшилась с {theirs} до {ours}, но вывод опирается на ответы.
  imprecise: При таком числе строк ({rows:,}) известно лишь, что метрика лежит между {low} и {high}. На 400 строках погрешность была бы в пределах 5 пунктов.
  baseline_wins: "Бейзлайн ({rival}) оказался лучше. {measure}: {theirs}."
  missing:
    not_asked: "Не вошли в сравнение из-за параметра baselines или лимита времени: {baselines}."
    no_rows: "Не вошли в сравнение, так как запуск упакован без данных либо не сохранил обучающие строки, а его данные изменились или пропали: {baselines}."
    other_task: "Не вошли в сравнение, так как в обучающих строках запуска нет ответов такого вида: {baselines}."
    no_room: "Не вошли в сравнение, так как метки или поля вместе с промптом не помещаются в контекст базовой модели: {baselines}."
    failed: "Не вошли в сравнение из-за сбоя (см. лог задания): {baselines}."
  sampled: "Для экономии времени бейзлайн «{baseline}» обучен на части строк: {used:,} из {rows:,}."
  seen_rows: "Исключено строк, на промптах которых модель обучалась: {count:,}."
  seen_or_source_rows: "Исключено строк, на промптах которых или на созданных из них строках модель обучалась: {count:,}."
  marked_rows: "Исключено синтетических строк и строк с пометкой train_only: {count:,}."
  reworded_facts: Каждый вопрос другими словами спрашивает о факте, который был в обучении. Так проверяется знание этих фактов, а не остального содержания документов.
  made_rows: Эти строки ({count:,}) созданы моделью. Метрики показывают согласие с их учителем, а не верность ответов.
  moved_rows: "Строк, перенесённых из этого теста в обучение: {count:,}. Если это были ошибки модели, оставшиеся строки легче, чем будут новые."
  moved_rows_against: "Строк, перенесённых из этого теста в обучение: {count:,}. Если это были ошибки одной из моделей, оставшиеся строки дают ей преимущество и завышают результаты обеих. Честное сравнение даст тестовый файл, из которого не брали исправлений."
  repeated_rows: "Исключено строк-дубликатов: {count:,}."
  selection_rows: Эти веса выбраны по метрике валидации на части этих строк ({count:,}), поэтому результаты немного приукрашены. Несмещённую оценку дадут новые строки.
  acceptance:
    some: "Прогнозы с уверенностью от {threshold} можно принимать без проверки с точностью {accuracy:.0%}. Это {share:.0%} строк: здесь {accepted:,} из {rows:,}, из них верны {accepted_accuracy:.1%}."
    few_rows: Строк слишком мало ({rows:,}), чтобы найти порог уверенности, выше которого прогнозы можно принимать без проверки с точностью {accuracy:.0%}. При таких результатах хватило бы примерно {rows_needed:,}.
    none: На этих строках ({rows:,}) не нашлось порога уверенности, с которым прогнозы можно принимать без проверки с точностью {accuracy:.0%}.
  against:
    changes: "Строк, где модель лучше, чем {name}: {improved:,}; хуже: {regressed:,}; без разницы: {same:,}."
    seen_rows: "Исключено строк, на промптах которых обучалась модель {name}: {count:,}."
    unreadable_rows: "Исключено строк, которые {name} не может прочитать: {count:,}."
    data: "По сравнению с данными {name} добавлено строк: {added:,}, удалено: {removed:,}, с другим ответом: {relabelled:,}, без изменений: {unchanged:,}."
    same_data: В данных те же строки и ответы, что и у {name}.
    data_unknown: "Данные нельзя сравнить с данными {name}: один из двух запусков не сохранил сведений о них."
    no_run: "{name} — не запуск, поэтому данные этой модели неизвестны. Она могла видеть эти строки."
    new_labels: "Метки, которых не было в обучении {name}: {labels}."
    gone_labels: "Метки, которые были только в обучении {name}: {labels}."
    options: "Изменённые параметры: {options}."
  interval: 95%-й интервал
  field_scores:
    precision: Precision
    recall: Recall
    f1: F1
  and_more: "{shown} и ещё {count:,}"

corrections:
  hints:
    evaluate: Выберите верный ответ для строки с ошибкой, и она перейдёт из этого теста в обучающие данные.
    predict: Подтвердите или исправьте строку, и она попадёт в обучающие данные.
  buttons:
    reference: Учить эталону
    model: Модель права
    confirm: Подтвердить
    other: Другой ответ…
    save: Учить
    cancel: Отмена
    undo: Отменить
  help:
    reference: Обучать на этой строке с её эталоном в качестве ответа
    model: Обучать на этой строке с ответом модели вместо эталона
    confirm: Обучать на этой строке с этим прогнозом в качестве ответа
    other: Обучать на этой строке с ответом, который вы выберете или введёте
  label: Выберите или введите метку
  labels: Метки
  new_label: Новая метка
  answer: Верный ответ
  done: "Пойдёт в обучение:"
  no_label: без метки
  new_labels: "Новая метка: {labels}"
  known: Эта строка с этим ответом уже есть в обучающих данных.
  waiting: "Исправлений в следующей версии {names}: {count:,}."
  other_changes: "Других изменений в ней: {count:,}."
  retrain: Обучить заново с исправлениями ({count:,})
  retrain_one: Обучить заново с 1 исправлением
  retrained: "Повторное обучение: {name}"
  offer: Этот запуск повторяет {name} на исправленных данных.
  evaluate: Сравнить с {name}
  change: "Исправление для {run}: {answer}"
  reason: Исправлено для {run}
  unfit:
    images: изображения нельзя перенести в новую строку
    prompt: в его столбцы нельзя записать этот промпт или предыдущие реплики
    answer: в его столбцы нельзя записать этот ответ
    earlier_turn: в такой строке можно изменить только последний ответ
    shape: "в нём данные другого вида: {shape}"
    field: в нём нет столбца для {field}

predict:
  offer: Прогноз по файлу
  empty_title: Модели для прогноза пока нет
  empty_text: Сначала обучите модель. Она ответит на каждую строку файла, который вы сюда перетащите.
  idle_title: Тот же файл, но с прогнозами
  idle_text: К каждой строке добавляются прогноз модели и её уверенность. Всё остальное в файле не меняется.
  drop: Перетащите или выберите файл
  formats: Excel, CSV, JSON, Parquet или текст
  drop_another: Перетащите или выберите другой файл
  one_file: Перетаскивайте по одному файлу.
  no_file: Сначала выберите файл.
  start: Запустить
  options: Параметры
  output_help: Если пусто — файл исходного формата в exports внутри рабочей папки.
  read_column: Читать {columns}
  progress: "строк: {done:,} из {total:,}"
  kept: "Готово строк: {done:,} из {rows:,}. Можно продолжить с этого места."
  download: Скачать
  answered: Строк с прогнозом
  of_rows: из {rows:,}
  mean_confidence: Средняя уверенность
  accepted: Можно не проверять
  acceptance: "Согласно оценке, среди строк с уверенностью от {threshold} верны не менее {accuracy:.0%}. Таких строк: {accepted:,}. Осталось проверить: {others:,}."
  added: "Прочитаны столбцы: {read}. Добавлены столбцы: {added}."
  skipped_row: "Для строки {rows} прогноза нет: {reason}."
  skipped_rows: "Строк без прогноза — {count:,} ({rows}): {reason}."
  previews:
    first: Первые строки
    least_sure: Сомнительные
  row: Строка
  prompt: Промпт
  prediction: Прогноз
  confidence: Уверенность
  no_prediction: "Нет прогноза: {reason}"
  labels: Предсказанные метки
  more_labels: "Ещё меток: {count:,}"
  earlier: Другие прогнозы
  written: "Строк с прогнозом: {answered:,} из {rows:,}. Файл: {output_file}"
  aborted: "Остановлено, готово строк: {done:,}. Чтобы продолжить: tuneboard resume {path}"

synthesize:
  recipes:
    answer: Ответы на промпты
    documents: Вопросы и ответы
    expand: Больше похожих строк
    prefer: Пары предпочтений
  dropped:
    cut_off: ответ обрезан
    empty: пусто
    malformed: неверный формат
    refused: отказ
    too_long: слишком длинный промпт
    rejected: запрос отклонён
    failed: нет ответа
    unknown_label: метка не из списка
    repeats_made: повтор синтетической строки
    repeats_real: повтор реальной строки
    repeats_held_out: повтор отложенной или тестовой строки
    other_language: на другом языке
    no_question: не вопрос
    needs_passage: непонятно без фрагмента
    not_in_passage: ответа нет во фрагменте
    other_question: новая формулировка спрашивает о другом
    gives_answer: новая формулировка выдаёт ответ
    same_answers: ответы совпадают
    undecided: судья не определился
    judge_disagrees: судья предпочёл другой ответ
    has_tools: использует инструменты
  reason_count: "{reason}: {count}"
  estimate: "Рецепт {recipe}. Строк: до {rows:,}; запросов: около {requests:,}; токенов: около {tokens:,} (на входе {prompt_tokens:,}, на выходе {completion_tokens:,})."
  instruction: "Инструкция: {instruction}"
  made: "Создано строк: {made:,}."
  made_with_real: "Создано строк: {made:,}. В файле есть и строки исходных данных: {real_rows:,}."
  were_dropped: "Отброшено: {count:,} ({reasons})."
  tokens: "Потрачено токенов: {total:,} (на входе {prompt:,}, на выходе {completion:,})."
  tokens_estimated: "Потрачено токенов: около {total:,} (на входе {prompt:,}, на выходе {completion:,}). Эндпоинт сообщил не обо всех."
  unconfirmed: Запросы, ответы на которые потерялись, могли стоить ещё до {unconfirmed:,}.
  reused: "Часть ответов (токенов: {reused_tokens:,}) взята из предпросмотра или незавершённой задачи и заново не запрашивалась."
  see_dropped: Отброшенные строки — в {dropped_file}
  written: Записан файл {output_file}
  after_preview: Чтобы изменить указания учителю, добавьте instruction="…". Чтобы создать все строки, уберите preview.
  aborted: "Остановлено. Все ответы сохранены. Чтобы продолжить: tuneboard resume {path}"

make:
  view: Генерация
  drop: Перетащите документ, промпты или несколько строк
  formats: PDF, DOCX, HTML, текст, CSV, Excel или JSONL
  idle_title: Создайте обучающие данные с помощью модели покрупнее
  idle_text: Она составит вопросы и ответы по вашим документам, ответит на промпты, разметит их или напишет новые строки, похожие на ваши. Сначала вы увидите пять строк.
  recipe: Рецепт
  recipes:
    answer: Учитель даёт ответ или метку каждому промпту, у которого ещё нет ответа.
    documents: Учитель задаёт вопросы к каждому фрагменту и отвечает по нему.
    expand: Учитель пишет новые строки, прежде всего для редких меток.
    prefer: Ответ получше и ответ похуже на каждый промпт, для DPO.
  empty:
    num_rows: auto
    max_teacher_tokens: нет
  instruction_help: Указания учителю. Их можно изменить.
  reset: Сбросить
  preview: Показать 5 строк
  start: Создать строки
  about_tokens: "Токенов: около {tokens:,}"
  up_to_rows: "строк: до {rows:,}"
  preview_title: Предпросмотр
  previewed: "Потрачено токенов: {tokens:,}. Если строки подходят, нажмите «Создать строки»."
  answer: Ответ
  passage: Исходный фрагмент
  rewordings: Другие формулировки
  made: Создано строк
  beside_real: "+ реальных: {rows:,}"
  dropped: Отброшено
  tokens: Потрачено токенов
  token_parts: вход {prompt:,}, выход {completion:,}
  train: Обучить на них
  stopping: Ожидание уже запрошенных ответов
  confirm_delete: Удалить задачу {name} вместе с образцами и отброшенными строками? Созданный ею файл останется. Загруженные для неё файлы тоже удалятся, если больше нигде не используются. Это необратимо.
  confirm_delete_unfinished: Удалить задачу {name} вместе с уже созданными строками и ответами учителя? Продолжить её будет нельзя. Загруженные для неё файлы тоже удалятся, если больше нигде не используются.
  abort_now: Остановить без них
  cap: Лимит токенов
  at_cap: Лимит исчерпан
  kept: "Все ответы сохранены: если продолжить, платить за них снова не придётся."
  download_so_far: Скачать готовые строки
  download_dropped: Скачать отброшенные строки
  remedies:
    synthesize_cap: Увеличьте или уберите лимит и продолжите.
    synthesize_useless: Попробуйте учителя сильнее или другую инструкцию. Если ответы обрезаются, увеличьте «Макс. новых токенов».
  earlier: Прежние задачи
  offers:
    documents:
      text: Чтобы модель отвечала на вопросы по этому тексту, сначала превратите его в вопросы и ответы.
      button: Создать вопросы и ответы
    answer:
      text: Похоже, это промпты без ответов. Модель покрупнее может ответить на них или разметить их.
      button: Создать ответы

chat_model:
  where: "{role}: где работает"
  here: На этой машине
  at: На {address}
  choose: Выберите или введите модель
  local: Модель или запуск. Маленькие справляются с этим плохо.
  no_endpoints: Для API большой модели запустите дашборд с
  leaves: Ваши данные покидают эту машину.
  goes_to: Они отправляются на {address}.
  goes_unencrypted: Они отправляются на {address} без шифрования.
  stays: Ваши данные отправляются серверу на этой машине по адресу {address}.

chat:
  load: Загрузить
  unload: Выгрузить
  send: Отправить
  attach: Картинка
  remove: Убрать изображение
  stop: Стоп
  clear: Новый диалог
  message: Сообщение
  placeholder: Задайте вопрос. Enter — отправить, Shift+Enter — новая строка.
  unloaded: Модели загрузятся с первым сообщением.
  loading: Загружается {name}…
  ready: "Загружено: {name}."
  at_step: "{name} (шаг {step:,})"
  other: Следующее сообщение загрузит вместо этого выбранную модель.
  stopped: (остановлено)
  cut: (обрезано)
  busy: Модель занята в другой вкладке, поэтому сообщение подождёт своей очереди.
  source_step: "{name}, шаг {step}"
  source_changed: Следующее сообщение получит {name}; эта модель видит только свою часть прежнего диалога.
  lost_images: (Изображения слишком велики и не сохранились при перезагрузке страницы, поэтому модель их больше не видит.)
  attach_again: Прикреплённые изображения слишком велики и не сохранились при перезагрузке страницы. Прикрепите их снова.
  layout: "Этот запуск обучался на промптах такого вида:"
  use_layout: Подставить образец
  tools: "Инструменты"
  own_system: Если пусто, каждая модель получит тот, с которым обучалась.
  give_text: Введите текст для классификации. Enter — отправить, Shift+Enter — новая строка.
  confidence: уверенность {share}
  no_label: Без меток
  truncated: Текст длиннее, чем читает модель, поэтому его конец отброшен.
  tools_help: "JSON-список функций, которые модель может вызывать."
  reasoning: "Рассуждение"
  call: "Вызов инструмента"
  result: "Результат инструмента"
  give_result: "Введите результат инструмента. Если вызовов несколько, по одному результату в строке."

export:
  start: Экспортировать
  formats:
    merged: Слитая модель
    adapter: Адаптер
    gguf: GGUF
    onnx: ONNX
  format_uses:
    merged: Слитая модель — одна целая модель для transformers.
    adapter: Адаптер мал, но ему нужны базовая модель и PEFT.
    gguf: GGUF — для llama.cpp и Ollama.
    onnx: ONNX работает в onnxruntime, без PyTorch.
  probabilities_checked:
    merged: "После загрузки в пайплайн text-classification из transformers экспорт даёт те же вероятности, что и обученная модель. Проверено текстов: {texts}, длиной от {shortest:,} до {longest:,} ток."
    onnx: "После загрузки в onnxruntime экспорт даёт те же вероятности, что и обученная модель. Проверено текстов: {texts}, длиной от {shortest:,} до {longest:,} ток."
  probability_difference: Макс. разница вероятностей
  same_labels: Те же метки
  texts: "текстов: {texts}"
  target_help: Новая или пустая папка внутри рабочей или указанной в --allow.
  load_yaml: Загрузить YAML экспорта LLaMA-Factory
  download: Скачать
  pushed: Отправлено в
  llama_agrees: llama.cpp разбивает промпт на те же токены и даёт тот же ответ.
  drifts:
    base: Адаптер обучен на квантизованной базовой модели, а слит с неквантизованной. Логиты сдвигаются не более чем на {difference:.2g}, следующий токен совпадает в {same_top_token:.0%} позиций.
    classifier_base: Адаптер обучен на квантизованной базовой модели, а слит с неквантизованной. Логиты сдвигаются не более чем на {difference:.2g}, а самая вероятная метка сохраняется в {same_top_token:.0%} проверенных примеров.
    quantized: После квантизации проверенного файла f16 логиты сдвигаются не более чем на {difference:.2g}, следующий токен совпадает в {same_top_token:.0%} позиций.
  empty_title: Экспортировать пока нечего
  empty_text: Запуск можно экспортировать, как только он сохранит чекпоинт.
  idle_title: Экспорта пока нет
  idle_text: Каждый экспорт заново загружается с диска и должен дать те же логиты, что и обученная модель. Результат появится здесь.
  verified: Проверено
  as_trained: Запуск, загруженный для этого экспорта, даёт те же логиты, что и при обучении.
  not_as_trained: Запуск не сохранил логиты при обучении, поэтому экспорт сравнивается с запуском в том виде, в каком он загружается сейчас.
  difference: Макс. разница логитов
  allowed: допустимо {allowed:.2g}
  same_top_token: Тот же следующий токен
  positions: "позиций: {positions:,}"
  adapter_effect: Макс. сдвиг от обучения
  size: Размер
  explained: На примерах из данных запуска заново загруженные файлы дают те же предсказания, что и обученная модель.
  logits: в логитах
  score: "Балл первого примера: {score:.4g}."
  copy: Копировать
  prompt: Промпт
  base_answer: Базовая модель
  answer: Экспортированная модель
  load: Как загрузить
  earlier: Прошлые экспорты
  instructions: Результат и как его загрузить
  lost:
    export_gone: Файлов нет
    export_changed: Изменён
  stacked: Адаптер объединяет выученное в нескольких запусках (их {runs}) и рассчитан на {base}.
  bases:
    local: "Адаптер рассчитан на локальную модель {base}: она понадобится и тому, кто будет им пользоваться."
    shipped: Адаптер рассчитан на модель, с которой начинался его запуск; она приложена к нему, в {base}/.

packs:
  pack: Собрать архив для другой машины
  inside: "В архиве:"
  private: В нём ваши данные, поэтому передавайте его только тем, кому можно их читать.
  with_data: Добавить обучающие данные
  download: Скачать ({size})
  choose: Выбрать архив (.zip)
  or_path: "Или введите путь к архиву, папке запуска или результатам LLaMA-Factory:"
  trust: Доверять коду из архива
  unpacking: Распаковка…
  failed: Архив не загрузился. Попробуйте ещё раз.
  gone: По пути {path} больше ничего нет. Укажите новое место.
  relocate: Использовать
  parts:
    run: Запуск {name} с настройками, логами, примерами ответов и оценками
    ancestor: Запуск {name}, на котором он основан
    held_out: Отложенные строки {name}
    baseline_rows: "Обучающие строки {name} в виде текста: на них учатся бейзлайны при оценке"
    checkpoint: Чекпоинт шага {name}
    data: Данные из {name}
    model: Локальная модель {name}
    code: Код из {name}

doctor:
  open: Диагностика
  title: Проверить эту машину
  about: Обучает крошечные случайные модели, чтобы убедиться, что эта машина считает правильно. Занимает около двух минут, ничего не скачивает и ждёт своей очереди.
  start: Запустить проверки
  again: Повторить
  close: Закрыть
  copy: Копировать отчёт
  report: Отчёт для баг-репорта
  report_help: Вставьте это в сообщение об ошибке. Секреты, имена и домашние папки убраны.
  proven: Все выполненные проверки пройдены.
  faulty: Есть неполадки.
  unfinished: Проверка не дошла до конца.
  nothing_applies: Ничего не проверено.
  counts: "Пройдено: {held}. Не пройдено: {failed}. Пропущено: {skipped}."
  verdicts:
    held: Пройдена
    failed: Не пройдена
    skipped: Пропущена
    checking: Выполняется
    not_run: Не выполнена
  checks:
    versions:
      title: Версии
      remedy: Установите проверенные версии. В папке Tuneboard выполните pip install -c constraints.txt .
    devices:
      title: Устройства
      remedy: Установите с pytorch.org сборку torch для этого GPU и его драйвера. В контейнер пробросьте GPU. Если расходится только произведение матриц, уберите TORCH_ALLOW_TF32_CUBLAS_OVERRIDE.
    compiler:
      title: Компилятор
      remedy: Установите компилятор C++, заголовочные файлы Python (в Debian и Ubuntu — g++ и python3-dev) и Triton, который поставлялся с torch.
    float32:
      title: Обучение в float32
      remedy: Не доверяйте запускам на этой машине. Сначала устраните предыдущие сбои, затем переустановите torch и драйвер GPU. Если не поможет, сообщите об ошибке.
    bfloat16:
      title: Обучение в bfloat16
      remedy: Обучайте с bf16 false и сообщите об ошибке.
    float16:
      title: Обучение в float16
      remedy: Обучайте с fp16 false и сообщите об ошибке.
    qlora:
      title: QLoRA
      remedy: "Выполните python -m bitsandbytes: команда покажет, подходит ли сборка этому GPU. Пока проверка не пройдена, оставляйте quantization_bit пустым."
    fast_path:
      title: Быстрый режим
      remedy: Обучайте с fast_path false и сообщите об ошибке.
    checkpointed:
      title: Градиентный чекпоинтинг
      remedy: Обучайте с fast_path false или с gradient_checkpointing false и сообщите об ошибке.
    compiled:
      title: Быстрый режим с компиляцией
      remedy: "Если не пройдена и проверка компилятора, начните с него. А пока обучайте с torch_compile false: так медленнее, а результат тот же."
    compiled_checkpointed:
      title: Компиляция с чекпоинтингом
      remedy: С градиентным чекпоинтингом обучайте с torch_compile false (результат тот же) и сообщите об ошибке.
    cuda_graphs:
      title: Графы CUDA
      remedy: Обучайте с cuda_graphs false (медленнее, а результат тот же) и сообщите об ошибке.
    out_of_memory:
      title: Восстановление после нехватки памяти
      remedy: Уменьшите max_tokens_per_pass, чтобы оставить запас, и сообщите об ошибке.
    resume:
      title: Прерывание и продолжение
      remedy: "Попробуйте рабочую папку на локальном диске: запуску нужны блокировки файлов и сигналы. Пока проверка не пройдена, не прерывайте запуски."
    generation:
      title: Генерация
      remedy: Не доверяйте ответам на вкладках «Чат» и «Оценка» на этой машине. Сначала устраните предыдущие сбои; если их нет, сообщите об ошибке.
    export:
      title: Экспорт
      remedy: Освободите место на диске и устраните предыдущие сбои. Если не поможет, экспортируйте адаптер и сообщите об ошибке.
    two_ranks:
      title: Два GPU
      remedy: Повторите с NCCL_P2P_DISABLE=1. Контейнеру выделите больше разделяемой памяти. Пока проверка не пройдена, обучайте на одном GPU.

suspects:
  view: Метки
  title: Вероятные ошибки разметки
  about: Текст каждой строки читают классификаторы, которые её не видели. Строки с самыми сомнительными метками попадают в список, каждая с предлагаемой меткой. Без вашего решения ничего не изменится.
  start: Найти неверные метки
  again: Проверить снова
  download: Скачать список
  found: "Вероятно неверных меток: {likely_wrong:,} из {checked:,}."
  found_none: "Вероятно неверных меток нет. Проверено: {checked:,}."
  method: На кросс-валидации {encoder} и tf-idf согласны с разметкой в {agreement:.0%} строк.
  method_tfidf: На кросс-валидации tf-idf согласен с разметкой в {agreement:.0%} строк.
  rare_rows: "Строк с метками, слишком редкими для проверки: {rare:,}."
  written: "Список (строк: {listed:,}) — в {file}"
  how_to_apply: Просмотрите его в дашборде на вкладке «Данные» или добавьте apply=true, чтобы исправить эти строки в новой версии.
  applied: "Переразмечено: {relabelled:,}. Исключено: {left_out:,}. Отложенных, а потому не изменённых: {likely_wrong_held_out:,}. Обучайте с dataset={entries}"
  outdated: После этой проверки изменился файл или его отложенные строки. Проверьте снова, прежде чем исправлять строки разом.
  bulk: Исправить разом ({count:,})
  bulk_help: Принимает предложенную метку, где уверенность высока, а остальные строки исключает. Отложенные строки остаются как есть, чтобы метрики были честными. Ваш файл не меняется.
  bulk_done: Обучающие строки с вероятными ошибками исправлены. Следующий запуск обучится на новой версии.
  undo_bulk: Отменить всё
  doubtful: Эти метки вполне могут быть верны, но классификаторы выбрали бы другие.
  row: Строка {row}
  held_out: отложена
  held_out_help: На этой строке считаются метрики. Полагайтесь на своё мнение, а не на подсказку.
  rare: Редкая метка
  no_labels: нет
  position: "{first:,}–{last:,} из {count:,} · решено: {decided:,}"
  columns:
    row: Строка
    text: Текст
    given: Метка
    suggested: Предложено
    wrong: Риск ошибки
  actions:
    accept: Принять
    keep: Оставить
    pick: Другая…
    leave_out: Исключить
    reopen: Отменить
  decisions:
    kept: Оставлена
    relabelled: Переразмечена
    left_out: Исключена
  picker:
    title: Выберите метку
    find: Найти метку
    save: Сохранить
    cancel: Отмена
  changes:
    one: Метка строки {row}
    bulk: "Вероятно неверных меток: {count}"
    relabelled: "Прежняя метка: {label}"
    by_model: "Переразмечена моделью; прежняя метка: {label}"
    left_out: Метка {label}, вероятно, неверна

problems:
  suspects_no_labels:
    cause: Ответы в этих данных — не метки, поэтому проверять нечего.
    remedy: "Если метки в другом столбце, укажите его, например columns: {{prompt: text, response: category}}."
  suspects_all_rare:
    cause: Ни у одной метки нет нужного числа разных обучающих строк ({fewest}), поэтому сверить её с другими её строками нельзя.
    remedy: Добавьте строки или проверьте, какой столбец читается как метка.
  suspects_one_label:
    cause: У всех строк одна и та же метка, поэтому ни одна не выделяется.
    remedy: Проверьте, какой столбец читается как метка.
  suspects_images:
    cause: В строках есть изображения, а неверные метки ищутся только по тексту.
    remedy: Просмотрите строки на вкладке «Данные».
  suspects_without_encoder:
    cause: Не удалось загрузить {model}, поэтому использован только tf-idf, а он находит меньше неверных меток. {reason}
    remedy: Повторите проверку с доступом к сети или укажите в encoder папку энкодера предложений.
  suspects_sampled:
    cause: "Проверена случайная выборка строк: {rows} из {total}."
    remedy: Чтобы проверить больше, запустите tuneboard suspects с большим max_checked_rows. Это займёт больше времени.
  suspects_weak:
    cause: Доля меток, с которыми согласны классификаторы, — {agreement}, а одна лишь самая частая метка даёт {commonest}. Поэтому неверные метки могли остаться незамеченными.
    remedy: Проверьте, что в столбце текста есть то, от чего зависит метка. Может помочь и больше строк или энкодер покрупнее.
  suspects_pick_one:
    cause: В этих данных у каждой строки одна метка.
    remedy: Выберите одну из списка.
  suspects_not_editable:
    cause: Здесь нельзя записать эти метки в ячейки строки {row} файла {file}.
    remedy: Исправьте строку в разделе «Строки» или исключите её.
  suspects_list_changed:
    cause: Список или его данные тем временем изменились, поэтому ничего не сделано.
    remedy: Посмотрите текущий список.
  predict_texts_truncated:
    cause: "Тексты длиннее, чем читает классификатор, размечены только по началу: {count}, строки {rows}."
    remedy: "Проверьте эти строки. Чтобы читать больше, обучите с большим cutoff_len или возьмите модель с более длинным контекстом, например ModernBERT."
  # The command line and the dashboard
  usage:
    cause: "Ошибка в команде: {reason}."
    remedy: См. {command} --help.
  bad_override:
    cause: «{argument}» — не пара из параметра и значения.
    remedy: Пишите key=value, например learning_rate=1e-4.
  workspace_is_file:
    cause: "Не удаётся создать рабочую папку: {path} — это файл."
    remedy: Укажите папку в --workspace или TUNEBOARD_HOME.
  port_unusable:
    cause: "Порт {port} недоступен: {reason}."
    remedy: Если на нём уже работает дашборд, откройте его. Иначе выберите другой порт через --port.
  allow_missing:
    cause: "{path} — не папка."
    remedy: Укажите в --allow существующую папку.

  # Configs
  config_missing:
    cause: Файл конфига {path} не найден.
    remedy: Проверьте путь. Конфиг — это YAML-файл, в котором заданы model_name_or_path и dataset.
  config_syntax:
    cause: "Ошибка в строке {line} YAML: {reason}."
    remedy: "Пишите каждый параметр как «key: value», делайте отступы пробелами, а текст с двоеточием берите в кавычки."
  config_not_mapping:
    cause: Этот YAML не является набором параметров.
    remedy: "Пишите по одному параметру в строке, например dataset: tickets.csv"
  config_repeats_key:
    cause: Параметр {key} задан дважды, второй раз — в строке {line}.
    remedy: Оставьте один из них.
  config_nested:
    cause: У значения {key} слишком глубокая вложенность.
    remedy: "Конфиг плоский: пишите каждый параметр с начала отдельной строки."
  unknown_key:
    cause: Параметра {key} не существует.
    remedy: Уберите его. Если это аргумент тренера TRL, перенесите его в extra_args.
  unknown_key_near:
    cause: Параметра {key} не существует.
    remedy: Возможно, вы имели в виду {nearest}?
  option_required:
    cause: Не задан параметр «{label}» ({key}).
    remedy: Каждому запуску нужны модель и данные.
  prompt_and_history:
    cause: train_on_prompt обучает на всех репликах, а mask_history — только на последней.
    remedy: Отключите один из параметров.
  stream_needs_steps:
    cause: Длина потока неизвестна, поэтому эпохи посчитать нельзя.
    remedy: Задайте max_steps.
  weights_count:
    cause: "Весов в interleave_probs: {weights}, а датасетов: {sets}."
    remedy: Укажите по одному весу на каждый элемент dataset.
  weights_unused:
    cause: Стратегия concat не учитывает interleave_probs.
    remedy: Оставьте в mix_strategy значение auto или уберите веса.
  template_no_slots:
    cause: В шаблоне строки не указан ни один столбец.
    remedy: "Возьмите имя столбца в двойные фигурные скобки, например Вопрос: {{{{text}}}}"
  marker_not_once:
    cause: Маркер ответа {marker} должен встречаться в шаблоне строки ровно один раз.
    remedy: Скопируйте его из того места шаблона, где начинается ответ.
  pattern_too_slow:
    cause: Регулярное выражение {rule} обрабатывало один ответ дольше {seconds} с.
    remedy: Упростите его. Обычная причина — повтор внутри повтора, как в (a|aa)+.
  bad_pattern:
    cause: "Правило {rule} — некорректное регулярное выражение: {reason}."
    remedy: Исправьте его или уберите косые черты, чтобы оно стало маркером.
  option_too_long:
    cause: Значение {key} слишком длинное.
    remedy: Сократите его до 100 символов.
  bad_value:
    cause: Параметр «{label}» ({key}) не может иметь значение {value}.
    remedy: "Допустимо: {expects}."
  rate_too_high:
    cause: Learning rate {rate} почти наверняка испортит модель.
    remedy: "Проверьте, не пропущен ли минус. 5e-4 — это 0.0005."
  no_effect:
    cause: "{key} ни на что не влияет, так как {other} имеет значение {value}."
    remedy: Уберите один из двух параметров.
  both_precisions:
    cause: Включены одновременно bf16 и fp16.
    remedy: Отключите один из них или оставьте в обоих auto.
  full_float16:
    cause: "Веса в float16 нельзя обучать целиком: при обновлениях возникает переполнение."
    remedy: Оставьте в dtype значение auto, а для смешанной точности включите fp16.
  fractional_count:
    cause: val_size равен {value}, а это не доля и не количество.
    remedy: Укажите долю меньше 1, например 0.1, или целое число примеров.
  bad_run_name:
    cause: Имя запуска пустое или содержит управляющий символ.
    remedy: Введите одну строку из видимых символов.
  extra_is_option:
    cause: "{key} — собственный параметр Tuneboard."
    remedy: Вынесите его из extra_args.
  extra_is_reserved:
    cause: Аргументом тренера {key} Tuneboard управляет сам.
    remedy: Уберите его из extra_args. Токен для Hub задаётся в переменной окружения HF_TOKEN.
  extra_unknown:
    cause: У тренера TRL нет аргумента {key}.
    remedy: Возможно, вы имели в виду {nearest}?
  trainer_refuses:
    cause: "Тренер не принимает эти настройки: {reason}"
    remedy: Измените названную им настройку.

  # Paths
  bad_path:
    cause: Недопустимый путь.
    remedy: Используйте имена покороче и без управляющих символов.
  path_outside:
    cause: Путь {path} находится вне папок, доступных этой странице ({roots}).
    remedy: Выберите место в одной из них или перезапустите дашборд с --allow FOLDER.
  no_permission:
    cause: Нет прав доступа к {path}.
    remedy: Измените права или выберите другое место.
  file_in_the_way:
    cause: "{path} — файл, а не папка."
    remedy: Выберите новую или пустую папку.
  folder_in_use:
    cause: Папка {path} не пуста, и Tuneboard не станет перезаписывать её содержимое.
    remedy: Выберите новую или пустую папку.
  folder_has_run:
    cause: В {path} уже есть запуск.
    remedy: Выберите другое имя или папку, продолжите тот запуск или включите overwrite_output_dir, чтобы заменить его.
  folder_has_live_run:
    cause: Папка {path} занята запуском, который ещё идёт.
    remedy: Выберите другое имя или папку либо сначала прервите тот запуск.
  folder_has_input:
    cause: "Папку {path} нельзя заменить: этот запуск читает из неё {input}."
    remedy: Выберите другое имя или папку.
  folder_in_run:
    cause: Папка {path} находится внутри запуска {run} и была бы удалена или заменена вместе с ним.
    remedy: Выберите папку рядом с тем запуском.
  folder_is_workspaces:
    cause: В {path} Tuneboard хранит другие файлы.
    remedy: Выберите новую папку внутри неё или в другом месте.
  run_replaced:
    cause: Прежний запуск из этой папки перемещён в {path}.
    remedy: Удалите его оттуда, когда он станет не нужен.
  mend_hub:
    cause: "{name} находится на Hub, а править можно только файлы на этой машине."
    remedy: Скачайте его файлы Parquet или JSON и выберите их как данные.
  mend_file_changing:
    cause: Файл {name} изменился во время чтения.
    remedy: Дождитесь, пока он сохранится, и повторите.
  mend_not_stored:
    cause: "Не удалось сохранить строки в {path}: {reason}."
    remedy: Освободите там место и повторите.
  mend_row_gone:
    cause: Файл {name} изменился, и в нём больше нет строки, которую нужно было править. Правки не внесены.
    remedy: Посмотрите текущие строки и повторите правку.
  mend_edited_meanwhile:
    cause: "Тем временем кто-то изменил {column} на: {value}"
    remedy: Сохраните ещё раз, чтобы заменить это значение своим, или отмените правку, чтобы оставить его.
  mend_bad_json:
    cause: "В {column} некорректный JSON: {reason}."
    remedy: Исправьте его и сохраните снова.
  newer_version:
    cause: Файл {name} правили на вкладке «Данные», и в этот запуск вошли не все эти правки.
    remedy: Чтобы взять строки с правками, задайте для dataset значение {entry}.
  versions_needed:
    cause: "{other} использует версию этих данных."
    remedy: Сначала удалите его. Если это проверка или другое задание, дождитесь завершения.
  edits_damaged:
    cause: "{path} отличается от того, что записал Tuneboard, поэтому правки этих данных не прочитать."
    remedy: Восстановите его из резервной копии. Или уберите его папку из versions/, чтобы продолжить без этих правок.
  mend_no_rows:
    cause: Все строки {name} исключены.
    remedy: Верните часть из них в разделе «Строки» вкладки «Данные».
  version_damaged:
    cause: Строка {line} файла {file} отличается от той, что записал Tuneboard.
    remedy: Файл версии не предназначен для правки. Скачайте версию на вкладке «Данные» и правьте скачанный файл.

  # Data
  data_missing:
    cause: По пути {path} нет ни файла, ни папки.
    remedy: Проверьте путь. ID на Hub имеет вид owner/name; для зарегистрированного имени нужен dataset_dir.
  data_missing_near:
    cause: "{name} — не файл, и в dataset_info.json такого имени нет."
    remedy: Возможно, вы имели в виду {nearest}?
  folder_has_no_data:
    cause: В {path} нет файлов с данными.
    remedy: "Поддерживаемые форматы, в том числе в gzip: {formats}"
  files_left_out:
    cause: "Пропущено файлов в папке: {count} ({files})."
    remedy: Заметки рядом с таблицами, другие форматы и исключённые файлы пропускаются. Чтобы использовать файл, укажите его отдельно.
  registry_entry:
    cause: Запись {name} в {path} нельзя использовать.
    remedy: Задайте в ней file_name или hf_hub_url; columns и tags должны быть словарями.
  hub_set_unknown:
    cause: Данные {name} не найдены ни по пути, ни среди зарегистрированных имён, ни на Hugging Face Hub.
    remedy: Проверьте написание. Если датасет приватный или с ограниченным доступом, примите его условия и задайте HF_TOKEN.
  hub_set_unusable:
    cause: "Не удаётся прочитать датасет {name} с Hub: {reason}"
    remedy: Укажите подмножество и сплит в виде owner/name:subset@split.
  data_type:
    cause: Tuneboard не читает формат файла {file}.
    remedy: "Сохраните его в одном из этих форматов, можно в gzip: {formats}"
  data_damaged:
    cause: Файл {file} обрезан или не соответствует своему расширению ({reason}).
    remedy: Сохраните или скачайте его заново.
  row_too_large:
    cause: В {file} строка {row} длиннее допустимого числа символов ({limit}).
    remedy: Разбейте её на несколько строк или поищите в ней незакрытую кавычку или скобку.
  workbook_too_large:
    cause: После распаковки {file} превышает предел в {limit} ГиБ.
    remedy: Сохраните файл как CSV.
  which_sheet:
    cause: "Непонятно, какой лист {file} читать. Листы: {sheets}."
    remedy: Выберите один из них.
  sheet_missing:
    cause: "В {file} нет листа {sheet}. Листы: {sheets}."
    remedy: Выберите один из них.
  which_header:
    cause: Непонятно, в какой строке {file} имена столбцов.
    remedy: Укажите её в header_row.
  header_row_empty:
    cause: В {file} строка {row} пуста и не может быть заголовком.
    remedy: Укажите в header_row строку с именами столбцов.
  formulas_not_computed:
    cause: В {file} в столбце {column} есть невычисленные формулы, первая — в ячейке {cell}.
    remedy: Откройте книгу в Excel или LibreOffice, пересчитайте и сохраните её.
  rows_hidden:
    cause: "Строк в {file}, которые отфильтрованы или скрыты и не читаются: {count} ({rows})."
    remedy: Чтобы читать и их, включите read_hidden_rows.
  text_has_tabs:
    cause: В каждой строке {file} есть табуляция, но ни одна не похожа на заголовок. Файл читается как обычный текст.
    remedy: Если это таблица, задайте header_row.
  password_protected:
    cause: Файл {file} защищён паролем.
    remedy: Откройте его и сохраните копию без пароля.
  pdf_scan:
    cause: "{file} — скан: его страницы — картинки без текстового слоя."
    remedy: Добавьте текст программой OCR, например OCRmyPDF или Acrobat, или возьмите документ, с которого он был напечатан.
  pdf_garbled:
    cause: "Текст {file} вышел бы нечитаемым: в его шрифтах не указано, какие символы они изображают."
    remedy: Экспортируйте его из исходного документа заново или распознайте программой OCR, например ocrmypdf --force-ocr.
  pdf_glyphs_left_out:
    cause: "В {file} нескольким знакам не сопоставлен символ в шрифте, и они пропущены. Страницы: {pages}."
    remedy: Если они важны, как в формулах, экспортируйте PDF заново или возьмите исходный документ.
  old_word_file:
    cause: "{file} — в старом формате Word, .doc, который Tuneboard не читает."
    remedy: Откройте его в Word или LibreOffice и сохраните как .docx.
  embedded_document:
    cause: В {file} встроен другой документ, и его текст пропущен.
    remedy: "Откройте файл в Word и сохраните заново: документы объединятся."
  document_has_no_text:
    cause: В {file} нет текста.
    remedy: Если текст в нём на картинках, воспользуйтесь программой OCR. Если это веб-страница, которую заполняют скрипты, распечатайте её в PDF.
  document_too_large:
    cause: "Содержимое {file} превышает предел для такого файла: {limit}."
    remedy: Разделите его или сохраните как обычный текст.
  lfs_pointer:
    cause: "{file} — указатель Git LFS, а не сами данные."
    remedy: Выполните git lfs pull в его репозитории или скачайте сам файл.
  web_page:
    cause: "{file} — сохранённая веб-страница (HTML), а не файл с данными."
    remedy: Скачайте сам файл по ссылке Raw или Download на странице. Если он открывается в табличном редакторе, сохраните его оттуда как .xlsx.
  zip_unreadable:
    cause: Не удаётся распаковать {file} ({reason}).
    remedy: Скачайте или создайте архив заново либо распакуйте его сами и укажите папку.
  zip_too_large:
    cause: После распаковки {file} займёт {size}, а предел для него — {limit}.
    remedy: Распакуйте его сами и укажите папку.
  zip_too_many:
    cause: "Файлов в {file}: {count}, а предел — {limit}."
    remedy: Распакуйте его сами и укажите папку.
  zip_entry_outside:
    cause: "В {file} есть ссылка или путь, ведущий за пределы архива: {entry}"
    remedy: Заархивируйте сами файлы, находясь в их папке.
  which_encoding:
    cause: Файл {file} не в Юникоде, и его кодировка неясна.
    remedy: Выберите ту, в которой текст выглядит верно. Если такой нет, укажите кодировку в dataset_encoding или сохраните файл в UTF-8.
  not_unicode:
    cause: Файл {file} не в Юникоде, и по строке {line} его кодировку не определить.
    remedy: Сохраните его в UTF-8.
  mixed_encodings:
    cause: "Часть файла {file} в UTF-8, а строка {line} — нет: «{sample}». Таких строк: {count}."
    remedy: Наберите эти символы заново и сохраните файл в UTF-8. Если он склеен из нескольких файлов, укажите их по отдельности.
  one_sheet_read:
    cause: "Из {file} читается только лист {sheet}: на остальных нет таких столбцов."
    remedy: Чтобы прочитать другой лист, укажите его в sheet.
  json_columns_too_large:
    cause: "{file} — таблица, сохранённая по столбцам, и она длиннее допустимого для таких таблиц числа символов ({limit})."
    remedy: Сохраните её по строкам. В pandas это to_json(path, orient="records", lines=True).
  json_several_lists:
    cause: В {file} несколько списков строк.
    remedy: Выберите, какой читать.
  mapping_not_used:
    cause: В {file} нет указанных столбцов, поэтому файл читается по собственным именам столбцов.
    remedy: Если так не задумано, исправьте имена.
  fewer_rows:
    cause: "Из {name} запрошено строк: {count}, а есть только {rows}."
    remedy: Каждая строка используется один раз. Чтобы повторять датасет, задайте ему вес в interleave_probs.
  chosen_only:
    cause: "{name} содержит пары предпочтений. Обучение идёт на выбранных ответах, отклонённые не используются."
    remedy: Чтобы учиться на тех и других, выберите этап dpo.
  template_all_trained:
    cause: В шаблоне строки нет маркера ответа, поэтому обучение идёт и на ответах, и на промптах.
    remedy: Укажите в response_template слова, которые стоят прямо перед ответом.
  marker_unused:
    cause: "Маркер ответа не влияет на {name}: ответы там уже отделены."
    remedy: Уберите response_template.
  marker_repeats:
    cause: "Текстов, где маркер ответа встречается несколько раз: {count} ({where}). В лосс входит только то, что идёт после последнего."
    remedy: Выберите маркер, который встречается один раз, или оформите несколько реплик как диалог.
  placeholders:
    cause: "Примеров с {{{{name}}}} или {{{{author}}}}, которые модель выучит буквально: {count} ({where})."
    remedy: Задайте model_name и model_author.
  unanswered:
    cause: "Диалогов, последние реплики которых остались без ответа и пропущены: {count} ({where})."
    remedy: Добавьте ответы, а если они в другом столбце, укажите его как response в columns.
  format_not_applied:
    cause: В {file} ячейка {cell} прочитана как {value}, без формата отображения {format}. Таких ячеек может быть больше.
    remedy: Если модель должна выучить их так, как они отображаются, сохраните лист как CSV.
  control_codes:
    cause: "Примеров с символами NUL или цветовыми кодами терминала: {count} ({where})."
    remedy: Если модель не должна их выучить, уберите их в разделе «Проверка» вкладки «Данные» или через tuneboard check --cure control_codes.
  text_beside_call:
    cause: "Примеров, где шаблон чата отбрасывает текст рядом с вызовом инструмента: {count} ({where})."
    remedy: Чтобы обучать и на этом тексте, задайте в tools_prompt значение hermes или react.
  tools_rewritten:
    cause: "Шаблон чата не поддерживает инструменты или вызовы из части примеров, поэтому они записаны текстом в стиле Hermes: {count} ({where})."
    remedy: Составляйте промпты для дообученной модели так же; см. docs/tokens.md. Стиль задаётся в tools_prompt.
  reasoning_inline:
    cause: В шаблоне чата нет места для рассуждений, поэтому они стоят в начале ответа, в тегах <think>.
    remedy: Эти теги будут и в ответах дообученной модели.
  reasoning_dropped:
    cause: "Режим рассуждения выключен, поэтому рассуждение пропущено в примерах: {count} ({where})."
    remedy: "Чтобы обучать и на нём, задайте для enable_thinking значение true."
  calls_unreadable:
    cause: "Шаблон чата пишет вызовы инструментов в форме, которую Tuneboard не умеет разбирать: {count} ({where})."
    remedy: "Они обучаются правильно, но чат и serve вернут их как текст. Чтобы получать вызовы, задайте для tools_prompt значение hermes."
  parallel_calls_as_text:
    cause: "Некоторые ответы вызывают несколько инструментов сразу, а шаблон чата принимает только один вызов. Поэтому запуск пишет все инструменты и вызовы текстом в стиле Hermes."
    remedy: "Ничего делать не нужно. Чат, serve, оценка и экспорт строят промпт так же."
  tool_not_given:
    cause: "tool_choice требует инструмент, которого нет в tools."
    remedy: "Добавьте инструмент в tools или задайте для tool_choice значение auto."
  constraint_unsupported:
    cause: "Ответ нельзя ограничить этой схемой: {reason}."
    remedy: Уберите или упростите эту часть схемы.
  constraint_endless:
    cause: Не найден подходящий под эту схему ответ длиной до {limit} симв.
    remedy: Уменьшите в ней минимальные длины и дайте каждой рекурсии выход.
  schema_too_large:
    cause: "Схема превышает один из пределов: символов — {characters}, уровней вложенности — {depth}, ключей в одном объекте — {keys}."
    remedy: Запрашивайте меньше за раз или вынесите повторы в $defs.
  schema_too_many_references:
    cause: Схема ссылается на слишком много определений ({count}), и безопасно скомпилировать её нельзя.
    remedy: Впишите на место те, что используются один раз, или запрашивайте меньше за раз.
  schema_missing:
    cause: В response_format типа json_schema нет поля json_schema.
    remedy: Добавьте его, указав name и schema.
  no_answer_format:
    cause: "У {model} нет формата ответа: эта модель не обучалась здесь на метках или JSON."
    remedy: Укажите json_schema в response_format.
  top_logprobs_alone:
    cause: Для top_logprobs нужен logprobs.
    remedy: Задайте для logprobs значение true.
  call_malformed:
    cause: "Модель заставили вызвать инструмент, но вызов составлен неверно: {text}"
    remedy: "Повторите запрос с температурой или обучите модель на вызовах этого инструмента."
  duplicates:
    cause: "Примеров, в точности повторяющих более ранние: {count} ({where})."
    remedy: Если не хотите придать им больший вес, исключите их в разделе «Проверка» вкладки «Данные» или через tuneboard check --cure duplicates.
  near_duplicates:
    cause: "Примеров, почти повторяющих другой, с тем же ответом: {count} ({where})."
    remedy: Пользы от них мало. Их можно посмотреть и исключить в разделе «Проверка» вкладки «Данные» или через tuneboard check --cure near_duplicates.
  test_overlap:
    cause: "Обучающих примеров, чей промпт есть в тестовых данных: {count} ({where})."
    remedy: Оценка пропустит эти тестовые строки. Чтобы считать метрики и на них, исключите примеры из обучения в разделе «Проверка» вкладки «Данные» или через tuneboard check --cure overlap.
  near_overlap:
    cause: "Обучающих примеров, почти повторяющих валидационную или тестовую строку: {count} ({where})."
    remedy: Они завышают метрики. Исключите их из обучения в разделе «Проверка» вкладки «Данные» или через tuneboard check --cure near_overlap.
  cure_outdated:
    cause: Эта проверка относится не к последней версии данных, поэтому ничего не изменено.
    remedy: Перейдите к последней версии и воспользуйтесь её проверкой.
  conflicts:
    cause: "Примеров с одинаковым промптом, но разными ответами: {count} ({where})."
    remedy: Хороших ответов в свободной форме может быть несколько. Если верен только один, выберите его в разделе «Проверка» вкладки «Данные».
  overlap:
    cause: "Валидационных примеров, чей промпт есть и в обучающих данных: {count} ({where})."
    remedy: Лосс на валидации будет занижен. Валидируйте на других строках или исключите эти из обучения в разделе «Проверка» вкладки «Данные».
  overlap_left_out:
    cause: "Валидационных примеров, пропущенных из-за того, что их промпт есть и в обучении: {count} ({where})."
    remedy: Чтобы валидировать на них, исключите их из обучения в разделе «Проверка» вкладки «Данные» или через tuneboard check --cure overlap.
  stream_withheld:
    cause: "Строк потока, не попавших в обучение из-за того, что их промпт есть в валидации: {count} ({where})."
    remedy: Ничего делать не нужно. Обучение на них занизило бы лосс на валидации.
  corrections_need_run:
    cause: Исправлять можно только ответы запуска, обученного здесь.
    remedy: Выберите такой запуск.
  corrections_need_new_job:
    cause: "Эти строки нельзя исправить: прежняя версия программы их не сохранила."
    remedy: Повторите оценку или прогноз.
  corrections_not_for_stage:
    cause: "Эти строки нельзя исправить здесь: строка этапа {stage} — это не промпт с одним верным ответом."
    remedy: Правьте строки на вкладке «Данные».
  corrections_not_streamed:
    cause: "Эти строки нельзя исправить здесь: запуск читает данные потоком и может не дойти до добавленной строки."
    remedy: Обучите без потокового чтения.
  correction_empty:
    cause: Ответ пуст.
    remedy: Введите или выберите ответ.
  correction_not_json:
    cause: Этот запуск отвечает в JSON, а этот ответ — не JSON такого вида.
    remedy: Проверьте кавычки, запятые и скобки.
  correction_unfit:
    cause: "Это нельзя добавить в файл {file}: {reason}."
    remedy: Измените ответ или добавьте строку на вкладке «Данные».
  made_rows:
    cause: "Синтетических обучающих примеров: {count} из {total}. Их источник: {teachers}."
    remedy: Прочитайте несколько. Модель перенимает и ошибки учителя.
  validation_is_made:
    cause: Валидационные примеры ({count}) созданы моделью. Метрики на них показывают согласие с учителем, а не верность ответов.
    remedy: Чтобы измерить её, добавьте реальные строки или укажите их в eval_dataset.
  validation_is_reworded:
    cause: 'Отложено вопросов: {count}. Каждый по-новому спрашивает о факте, который есть в обучении в других формулировках, поэтому их можно отложить даже из небольших данных. Ответы на них дал учитель.'
    remedy: Чтобы проверить на своих вопросах, укажите их в eval_dataset.
  too_few_wordings:
    cause: 'Отложено примеров: только {held} вместо {wanted}. У факта откладывается не больше одной формулировки, и только если в обучении остаются другие, заметно отличающиеся от неё.'
    remedy: Создайте вопросы с большим значением wordings_per_question или укажите eval_dataset.
  too_few_real_rows:
    cause: "Ничего не отложено. Реальных строк: {real}, а для разбиения нужно {fewest}. Синтетические строки их не заменяют."
    remedy: Добавьте реальные строки или задайте eval_dataset. Чтобы валидировать на синтетических, поставьте реальным строкам yes в столбце train_only.
  real_rows_claimed:
    cause: "Отложено примеров: лишь {held} вместо {wanted}. Остальные реальные строки закреплены за обучением, либо синтетические строки повторяют их или созданы из них."
    remedy: Задайте eval_dataset или создайте строки заново с этим val_size.
  moved_left_out:
    cause: "Валидационных примеров, исключённых из-за переноса в обучение: {count} ({where})."
    remedy: Делать ничего не нужно. Они были исправлены или помечены train_only.
  sources_left_out:
    cause: "Валидационных примеров, исключённых из-за того, что из них созданы обучающие строки: {count} ({where})."
    remedy: Чтобы валидировать на них, создайте строки заново с этим eval_dataset.
  marked_left_out:
    cause: "Валидационных примеров, исключённых как синтетические или помеченные train_only: {count} ({where})."
    remedy: Делать ничего не нужно. Валидация идёт на остальных строках.
  made_from_test:
    cause: "Синтетических примеров, которые не идут в обучение, так как созданы из тестовой строки: {count} ({where})."
    remedy: Делать ничего не нужно. Обучение на них завысило бы результат теста.
  too_few_prompts:
    cause: "Отложено примеров: лишь {held} вместо {wanted}. Строки с одинаковым промптом остаются в одной выборке, а разных промптов в данных слишком мало."
    remedy: Добавьте строки с другими промптами или задайте eval_dataset.
  prompts_trained_before:
    cause: "Отложено примеров: лишь {held} вместо {wanted}. На остальных промптах уже обучалась модель, с которой начинается этот запуск."
    remedy: Добавьте строки с новыми промптами или задайте eval_dataset.
  trained_prompts_unknown:
    cause: Запуск {run} не сохранил сведений о своих промптах, а его данные пропали или могли измениться. Часть строк, которые считаются новыми, могла быть в обучении.
    remedy: Чтобы метрике можно было доверять, оценивайте на строках, которых никогда не было в данных того запуска.
  few_trained:
    cause: В лосс входит лишь {share} токенов.
    remedy: Проверьте, тот ли столбец выбран ответом. С более короткими промптами обучение шло бы быстрее.
  no_rule_matched:
    cause: Ни одно правило loss_scale не подошло ни к одному ответу.
    remedy: Проверьте написание маркеров. Для вызовов инструментов правилам react нужно значение react в tools_prompt.
  stream_audited:
    cause: "Данные читаются потоком, поэтому проверено только начало каждого датасета (строк: {rows}). Валидация и примеры берутся из начала потока, а перемешивание идёт в пределах буфера."
    remedy: Отсортированный файл перемешайте заранее. Непригодные строки дальше в потоке пропускаются и подсчитываются.
  long_refused:
    cause: "Примеров сверх макс. длины последовательности (cutoff_len {cutoff}): {count} ({where})."
    remedy: Увеличьте cutoff_len до {needed} или задайте в long_examples значение truncate или drop.
  not_text:
    cause: "{file} — не текстовый файл."
    remedy: Сохраните его как текст в UTF-8. Переименование книги Excel или архива не меняет формат.
  bad_encoding:
    cause: В строке {line} файла {file} есть байты не в кодировке {encoding}.
    remedy: Пересохраните файл в UTF-8 или укажите его кодировку в dataset_encoding.
  guessed_encoding:
    cause: Файл {file} не в Юникоде. Он прочитан как {encoding}, получилось «{sample}».
    remedy: Если текст выглядит неверно, сохраните файл в UTF-8 или укажите его кодировку в dataset_encoding.
  unknown_encoding:
    cause: Кодировки {encoding} не существует.
    remedy: Укажите название, известное Python, например cp1250, latin-1 или gbk.
  data_empty:
    cause: В {file} нет примеров.
    remedy: В таблице нужны заголовок и строки под ним, в JSON — по объекту на каждый пример.
  data_unreadable:
    cause: "В {file} не удаётся прочитать ни одной строки. Строка {row}: {reason}."
    remedy: В таблице нужны заголовок и строки под ним, в JSON — по объекту на каждый пример.
  csv_quotes:
    cause: В {file} неправильно закрыты кавычки ячейки, которая начинается в строке {row}.
    remedy: Возьмите в кавычки всю ячейку, а кавычки внутри неё удвойте.
  json_syntax:
    cause: "Ошибка JSON в строке {line} файла {file}: {reason}."
    remedy: Исправьте эту строку.
  column_repeats:
    cause: В {file} несколько столбцов с именем {column}.
    remedy: Переименуйте или удалите все, кроме одного.
  unknown_role:
    cause: У столбца не может быть роли «{role}».
    remedy: "Возможные роли: {roles}. Роль пишется первой, например {{prompt: text}}."
  column_missing:
    cause: В {file} нет столбца «{column}».
    remedy: "Столбцы файла: {found}."
  role_takes_one:
    cause: Роль {role} принимает один столбец, а не несколько.
    remedy: "Список принимают эти роли: {roles}."
  pair_columns_differ:
    cause: У выбранного и отклонённого ответов разное число столбцов.
    remedy: Перечислите для обоих одни и те же поля в одном порядке.
  column_named_twice:
    cause: В списке для {role} один столбец указан дважды.
    remedy: Укажите каждый столбец один раз.
  answers_unclear:
    cause: "Неясно, есть ли в {file} правильные ответы в одном из этих столбцов: {columns}."
    remedy: Выберите столбец или укажите, что такого нет.
  answers_not_found:
    cause: "В {file} не найдены ответы, поэтому метрики по его строкам не считаются. Не используются столбцы: {columns}."
    remedy: Если ответы в одном из них, выберите его. При шаблоне строки назовите столбец так же, как подстановку в шаблоне.
  prompt_incomplete:
    cause: "Непонятно, нужна ли модели для ответа эта часть {file}: {columns}."
    remedy: Выберите, входит ли она в промпт.
  label_ambiguous:
    cause: Непонятно, что означает столбец label в {file}. В строке {row} там стоит «{label}».
    remedy: Выберите, как его понимать.
  split_unclear:
    cause: "Непонятно, обучающие ли это данные: {files}."
    remedy: Выберите, для чего они. Ответ сохранится в параметре file_splits.
  nothing_to_train_on:
    cause: "Все данные {name} отложены или пропущены: {files}."
    remedy: Добавьте обучающие данные или выберите обучение на этих.
  held_out_unclear:
    cause: "В {name} нет файла, явно предназначенного для валидации или теста. Файлы: {files}."
    remedy: Укажите нужный файл.
  split_missing:
    cause: В {name} нет сплита {split}.
    remedy: "Сплиты: {splits}."
  held_out_files_seen:
    cause: Все промпты из {files} есть и в обучающих данных, поэтому метрика на них была бы ложной.
    remedy: Исключите эти данные, и будут отложены другие строки. Или удалите их строки из обучающих данных.
  validates_on_files:
    cause: "Отложено для валидации: {files}."
    remedy: Чтобы валидировать на других строках, задайте eval_dataset или val_size, а чтобы обучать на этих — file_splits.
  validates_on_sample:
    cause: "Отложено, а для валидации взята случайная выборка (строк: {count}): {files}."
    remedy: Чтобы валидировать на всех или на других строках, задайте eval_dataset.
  files_held_out:
    cause: "Отложено и в обучение не попадает: {files}."
    remedy: Чтобы оценить модель на тестовых данных, укажите {name} на вкладке «Оценка». Чтобы обучать на них, задайте file_splits.
  columns_same:
    cause: Столбец {column} выбран и промптом, и ответом.
    remedy: Выберите два разных столбца.
  shape_unknown:
    cause: "Непонятно, в каких столбцах {file} промпт и ответ. Столбцы: {found}."
    remedy: "Выберите их или напишите в конфиге columns: {{prompt: NAME, response: NAME}}; для обычного текста — {{text: NAME}}."
  shape_ambiguous:
    cause: "Файл {file} можно прочитать по-разному: {readings}."
    remedy: "Выберите столбцы или напишите в конфиге columns: {{prompt: NAME, response: NAME}}."
  rows_dropped:
    cause: "Пропущено строк: {dropped} из {rows}. {reasons}."
    remedy: Их можно исправить или исключить на вкладке «Данные». Полный список — там же и в tuneboard check --json.
  too_many_dropped:
    cause: "Непригодных строк: {dropped} из {rows}. {reasons}."
    remedy: Исправьте их или увеличьте max_dropped_share, чтобы обучать на остальных.
  tokenizer_unfit:
    cause: "Строк, которые модель не может прочитать или написать, так как в её токенизаторе нет нужных символов: {dropped} из {rows}. {reasons}."
    remedy: Выберите другую модель, например многоязычную или декодер вроде Qwen, в токенизаторе которого есть все символы.
  nothing_usable:
    cause: Нет ни одной пригодной строки (всего {rows}). {reasons}.
    remedy: Исправьте их и проверьте, те ли столбцы читаются.
  cutoff_short:
    cause: "Примеров, которые не помещаются при cutoff_len {cutoff}: {count} из {rows}."
    remedy: "Увеличьте cutoff_len до {needed}, если модель принимает столько токенов: тогда они поместятся целиком."
  context_short:
    cause: "Примеров длиннее контекста модели (токенов: {cutoff}): {count} из {rows}. Токенов в самом длинном: {needed}."
    remedy: Выберите модель с более длинным контекстом, задайте rope_scaling или сократите примеры. Чтобы обучать на остальных, задайте в long_examples значение drop.
  memory_short:
    cause: "Примеров длиннее, чем должна вместить память этой машины (токенов: {cutoff}): {count} из {rows}. Токенов в самом длинном: {needed}."
    remedy: Сэкономьте память с помощью LoRA, quantization_bit 4 или модели поменьше либо задайте cutoff_len {needed}, чтобы всё же попробовать. Чтобы обучать на остальных, задайте в long_examples значение drop.
  answers_cut:
    cause: "Ответов, которые при cutoff_len {cutoff} обрезаются и теряют токен EOS, обучающий модель останавливаться: {count} ({where})."
    remedy: "Увеличьте cutoff_len (токенов в самом длинном примере: {needed}) или задайте в long_examples значение whole."
  cutoff_held:
    cause: cutoff_len {wanted} превышает длину контекста модели, поэтому используется {limit}.
    remedy: Уменьшите его, задайте rope_scaling или выберите модель с более длинным контекстом.
  validation_takes_all:
    cause: val_size откладывает все примеры ({total}), и для обучения ничего не остаётся.
    remedy: Уменьшите его или задайте 0.
  data_read_otherwise:
    cause: "Этот запуск начат в более ранней версии Tuneboard, и его данные больше не дают тех же токенов: либо файл изменён, либо эта версия читает его иначе. Исходных токенов запуска в кеше нет."
    remedy: Если вы меняли файл, верните прежний. Иначе продолжите запуск в прежней версии или, чтобы не терять выученное, начните новый, указав {checkpoint} в поле модели.
  sweep_data_changed:
    cause: Данные {name} изменились после того, как их прочитал прогон {trial}, поэтому следующие прогоны нельзя было бы сравнить с прежними.
    remedy: Верните прежние данные и продолжите перебор или начните новый.
  data_changed:
    cause: С начала запуска изменились данные или токенизатор модели.
    remedy: Верните прежний файл и продолжите запуск или начните новый.

  # Models
  model_folder_missing:
    cause: Папка {path} не найдена.
    remedy: Укажите папку с config.json модели или ID на Hub.
  model_unknown:
    cause: Модель {model} не найдена ни как папка, ни на Hugging Face Hub.
    remedy: "Проверьте написание: ID на Hub имеет вид owner/name. Для приватной модели задайте HF_TOKEN и перезапустите Tuneboard."
  model_gated:
    cause: Доступ к модели {model} ограничен, и у вас его нет.
    remedy: Примите её условия на https://huggingface.co/{model}, затем выполните «hf auth login» или задайте HF_TOKEN.
  model_no_revision:
    cause: У модели {model} нет ревизии {revision}.
    remedy: Укажите существующую ветку, тег или коммит либо оставьте model_revision пустым.
  model_offline:
    cause: Модель {model} — не папка, в кеше её нет целиком, а переменная HF_HUB_OFFLINE задана.
    remedy: Проверьте написание или уберите HF_HUB_OFFLINE, чтобы скачать модель.
  hub_token_lacks_permission:
    cause: У вашего токена Hugging Face типа fine-grained нет права читать {name}.
    remedy: На https://huggingface.co/settings/tokens разрешите токену читать публичные gated-репозитории или возьмите токен типа Read. Нужно также принять условия на {url}.
  hub_token_invalid:
    cause: "Hugging Face Hub отклонил ваш токен для {name}: он неверен, истёк или отозван."
    remedy: "Создайте новый на https://huggingface.co/settings/tokens и выполните \"hf auth login\". Если задана HF_TOKEN, она важнее: измените её и перезапустите Tuneboard."
  hub_access_not_granted:
    cause: Доступ к {name} выдаётся по запросу, и ваш аккаунт Hugging Face его не получил.
    remedy: Примите условия на {url} из аккаунта, который показывает "hf auth whoami". Если они приняты, там видно, одобрили ли авторы запрос.
  hub_forbidden:
    cause: "Hugging Face Hub отказывается выдать {name}: {reason}"
    remedy: Откройте {url} из аккаунта токена. Если страница открывается, проверьте права токена, прокси и HF_ENDPOINT.
  hub_rate_limited:
    cause: Hugging Face Hub получил отсюда слишком много запросов и не выдал {name}.
    remedy: Повторите через пять минут. Без входа лимит общий для всех с вашего адреса, поэтому выполните "hf auth login".
  hub_down:
    cause: "Сбой Hugging Face Hub при выдаче {name}: {reason}"
    remedy: Повторите позже и проверьте https://status.huggingface.co. Если задана HF_ENDPOINT, сбой может быть на том сервере.
  hub_set_gated:
    cause: Доступ к датасету {name} выдаётся по запросу, а вы не вошли в Hugging Face Hub.
    remedy: Примите условия на {url}, затем выполните "hf auth login" или задайте HF_TOKEN.
  hub_set_offline:
    cause: Данные {name} — не путь, их нет в кэше, а доступ к Hub отключён.
    remedy: Проверьте написание или снимите HF_HUB_OFFLINE и HF_DATASETS_OFFLINE, чтобы скачать их.
  hub_unreachable:
    cause: "Не удалось связаться с Hugging Face Hub, чтобы получить {model}: {reason}"
    remedy: Проверьте сеть и повторите попытку или укажите папку с моделью.
  model_no_config:
    cause: У {model} нет читаемого config.json, поэтому transformers не загрузит такую модель.
    remedy: "Выберите исходную модель: файлы GGUF и адаптеры не годятся как основа для обучения."
  model_no_weights:
    cause: У {model} нет весов в формате safetensors или PyTorch.
    remedy: Выберите исходную модель или скачайте её заново.
  model_no_tokenizer:
    cause: У {model} нет файлов токенизатора.
    remedy: Сохраните токенизатор модели в ту же папку.
  model_not_causal:
    cause: "{model} — модель типа {kind}, она не генерирует текст."
    remedy: Чтобы классифицировать тексты, обучайте её на этапе classify. Иначе выберите чат-модель.
  model_incomplete:
    cause: У {model} не хватает весов (всего {count}), например {first}.
    remedy: Скачайте её заново или выберите модель, сохранённую для генерации текста.
  model_unloadable:
    cause: "Не удалось загрузить {model}: {reason}"
    remedy: Проверьте, что файлы целы и что это каузальная языковая модель. Подробности — в логе.
  model_needs_code:
    cause: Модели {model} нужен собственный код на Python, который выполнится с вашими правами.
    remedy: Прочитайте этот код и, если доверяете ему, включите trust_remote_code.
  remote_code_forbidden:
    cause: Этот дашборд не выполняет собственный код моделей и файлы наград.
    remedy: Отключите trust_remote_code, используйте терминал или запустите дашборд с --allow-remote-code.
  unknown_target:
    cause: В модели нет линейного слоя {target}, который можно обучать через LoRA.
    remedy: "Выберите из списка: {known}."
  tokenizer_no_offsets:
    cause: У модели нет быстрого (fast) токенизатора, а без смещений токенов ответы нельзя отделить от промптов.
    remedy: Выберите копию модели, в которой есть tokenizer.json.
  tokenizer_no_end:
    cause: У токенизатора нет токена EOS, поэтому модель не научится останавливаться.
    remedy: Задайте eos_token в её tokenizer_config.json или выберите другую модель.
  template_missing:
    cause: Файл шаблона {path} не найден.
    remedy: Проверьте путь.
  template_unknown:
    cause: Встроенного шаблона чата {name} не существует.
    remedy: Выберите один из {known}, укажите файл .jinja или оставьте поле пустым, чтобы взять шаблон модели.
  template_syntax:
    cause: "Ошибка Jinja в строке {line} шаблона чата: {reason}"
    remedy: Исправьте эту строку.
  end_token_trained:
    cause: Модель не учили токену EOS {token}, поэтому его эмбеддинг обучается вместе с адаптером.
    remedy: "Перед развёртыванием экспортируйте запуск: некоторые серверы не загружают такие адаптеры."
  base_file_changed:
    cause: "Модель в {model} уже не та, на которой обучался этот запуск: в {file} изменилось значение {key}."
    remedy: Верните прежний файл или начните новый запуск. Для модели с Hub удалите её копию в кеше, и она скачается заново.
  base_value_changed:
    cause: "Модель в {model} уже не та, на которой обучался этот запуск: в {file} значение {key} было {before}, а стало {after}."
    remedy: Верните прежнее значение или начните новый запуск. Для модели с Hub удалите её копию в кеше, и она скачается заново.
  outputs_changed:
    cause: Логиты загруженного сейчас запуска отличаются от тех, что были при обучении, на {difference}, а допустимо лишь {allowed}.
    remedy: С тех пор изменились его файлы, базовая модель или библиотека. Верните файлы или версии, перечисленные в run.json.
  base_changed:
    cause: Веса в {model} не те, на которых обучался адаптер этого запуска.
    remedy: Верните прежние веса или начните новый запуск.
  no_compiler:
    cause: Для обучения на этом GPU нужны компилятор C и заголовочные файлы Python, а чего-то из этого нет.
    remedy: Установите их (в Debian и Ubuntu — gcc и python3-dev) и продолжите запуск.
  template_runs_away:
    cause: Шаблон чата выполняется дольше {seconds} с, имеет слишком глубокую вложенность или выдаёт намного больше текста, чем получает.
    remedy: Поищите в нём огромный цикл или повтор либо выберите другой в chat_template.
  template_broken:
    cause: "По шаблону не удаётся записать простой вопрос с ответом: {reason}."
    remedy: Исправьте шаблон или выберите другой в chat_template.
  template_drops_answer:
    cause: Шаблон чата пропускает вопрос или ответ.
    remedy: Исправьте шаблон или выберите другой в chat_template.
  plain_template:
    cause: У модели нет шаблона чата, поэтому используется простой; он сохранится вместе с результатом.
    remedy: Составляйте промпты для результата через apply_chat_template. Другой шаблон можно выбрать в chat_template.
  system_shared:
    cause: "Во всех диалогах один системный промпт, поэтому он становится системным промптом запуска: «{system}»"
    remedy: Ничего делать не нужно. Чат, serve, оценка и экспорты подставляют его, если в диалоге нет своего.
  system_in_user:
    cause: В шаблоне чата нет места для системного промпта, поэтому он стоит в начале первого сообщения пользователя.
    remedy: Ставьте его туда же, когда используете модель. Чат и экспорты Tuneboard так и делают.

  # Runs
  not_a_run:
    cause: "{path} — не папка запуска обучения Tuneboard."
    remedy: См. tuneboard runs.
  run_unknown:
    cause: В рабочей папке {workspace} нет запуска {run}.
    remedy: См. tuneboard runs или укажите путь к папке запуска.
  run_unknown_near:
    cause: Запуска {run} не существует.
    remedy: Возможно, вы имели в виду {nearest}?
  run_ambiguous:
    cause: Есть несколько запусков с именем {run}.
    remedy: "Укажите папку одного из них: {paths}"
  not_running:
    cause: "Запуск {run} не выполняется; его статус: {state}."
    remedy: Прерывать нечего.
  still_running:
    cause: Запуск {run} или его экспорт ещё выполняется.
    remedy: Дождитесь завершения или сначала прервите его.
  already_finished:
    cause: Запуск {run} уже завершён.
    remedy: Чтобы обучать дольше, клонируйте его и увеличьте число эпох.
  other_host:
    cause: Запуск {run} выполняется на {host}.
    remedy: Прервите его с той машины.
  record_restored:
    cause: Файл {path} {damage}. Используется его последняя целая копия.
    remedy: Ничего делать не нужно. При следующем изменении повреждённый файл сохранится рядом, с префиксом damaged- в имени.
  record_rebuilt:
    cause: Файл {path} {damage}. Он восстановлен по тому, что от него осталось, и по другим файлам.
    remedy: Заметки и предупреждения могли пропасть, а изменение базовой модели после обучения может остаться незамеченным. При следующем изменении повреждённый файл сохранится рядом, с префиксом damaged- в имени.
  record_lost:
    cause: Файл {path} {damage}. Других файлов недостаточно, чтобы его восстановить.
    remedy: Исправьте файл или восстановите его из резервной копии либо удалите эту запись и начните заново.
  folder_read_only:
    cause: Папка {path} доступна только для чтения.
    remedy: Запуски в ней можно видеть в списке, открывать, использовать в чате и экспортировать в другую папку. Для остального разрешите запись или работайте с копией.
  best_trial_deleted:
    cause: "Лучший прогон, {name}, удалён. Его результат: {score}."
    remedy: Его значения остались в рейтинге, так что его можно обучить заново.
  newer_format:
    cause: Запуск {run} создан в более новой версии Tuneboard.
    remedy: Обновите Tuneboard.
  interrupted:
    cause: Процессы запуска исчезли. Вероятно, машина перезагрузилась или их завершили принудительно.
    remedy: Кнопка «Продолжить» возобновит запуск с последнего чекпоинта.
  worker_killed:
    cause: Воркер принудительно завершён (SIGKILL). Чаще всего система делает это при нехватке памяти (OOM).
    remedy: Закройте другие программы и продолжите запуск. Если это повторится, возьмите модель поменьше или уменьшите cutoff_len.
  worker_crashed:
    cause: Воркер аварийно завершился ({signal}).
    remedy: Кнопка «Продолжить» возобновит запуск с последнего чекпоинта. Если сбой повторится, поищите в логе, какая библиотека его вызвала.
  worker_exited:
    cause: Воркер завершился с кодом {status}, не сообщив причины.
    remedy: Посмотрите конец лога.
  out_of_memory:
    cause: Запуску не хватило памяти (OOM).
    remedy: Закройте другие программы и продолжите запуск либо используйте LoRA, quantization_bit 4 или модель поменьше.
  example_too_large:
    cause: "Пример (токенов: {tokens}) не помещается в память (OOM) даже один и с градиентным чекпоинтингом всех слоёв."
    remedy: Уменьшите cutoff_len, закройте другие программы либо используйте LoRA, quantization_bit 4 или модель поменьше.
  fast_path_unsupported:
    cause: Быстрый режим не поддерживает эту модель ({reason}).
    remedy: "Запуск идёт в стандартном режиме: он медленнее, а результат тот же."
  fast_path_leaks:
    cause: В этой модели примеры из одного микробатча видели бы друг друга.
    remedy: "Запуск идёт в стандартном режиме: он медленнее, зато примеры изолированы."
  fast_path_differs:
    cause: "На небольшом батче быстрый режим разошёлся со стандартным. Относительная разница: {loss} по лоссу и {gradient} по градиенту."
    remedy: Запуск идёт в стандартном, более медленном режиме.
  fast_path_failed:
    cause: "Быстрый режим дал сбой во время запуска ({reason})."
    remedy: Шаг повторён в стандартном режиме, и запуск продолжается в нём. Так медленнее, а результат тот же.
  vllm_failed:
    cause: vLLM не используется ({reason}).
    remedy: Вместо него генерирует собственный движок Tuneboard. Чтобы сразу обходиться без vLLM, задайте TUNEBOARD_VLLM=0.
  fast_path_restart:
    cause: "Быстрый режим дал сбой во время запуска ({reason})."
    remedy: "Запуск продолжается с последнего чекпоинта в стандартном режиме: он медленнее, но обучает так же. На нескольких машинах возобновите запуск сами."
  fast_path_bypassed:
    cause: Для {key} в extra_args нужны собственные вычисления TRL.
    remedy: Запуск идёт в стандартном, более медленном режиме.
  no_cuda_graphs:
    cause: Графы CUDA не используются ({reason}).
    remedy: Запуск продолжается без них. Так медленнее, а результат тот же.
  shift_attn_needs_fast_path:
    cause: Разреженному вниманию со сдвигом нужен быстрый режим, но его исключает эта модель, её данные или один из параметров.
    remedy: Отключите shift_attn. Либо оставьте fast_path включённым, а flash_attn — в auto, и не используйте изображения, шардирование весов, device_map, NEFTune, prompt tuning и динамический RoPE.
  shift_attn_dropped:
    cause: Запуск вышел из быстрого режима, а в стандартном нет разреженного внимания со сдвигом.
    remedy: 'Он продолжается с полным вниманием: это точно, но дольше.'
  not_compiled:
    cause: Не удалось скомпилировать модель. {reason}
    remedy: "Запуск идёт без компиляции: так медленнее, а результат тот же."
  extra_missing:
    cause: Нужен пакет {package}, но он не установлен.
    remedy: "Установите его: pip install 'tuneboard[{extra}]'"
  disk_full:
    cause: На диске нет места.
    remedy: Освободите место, затем продолжите запуск или повторите попытку. Уже сохранённые чекпоинты целы.
  disk_too_small:
    cause: На диске мало места для этого запуска. Чекпоинтам и результату нужно {needed} ГиБ, а свободно {free} ГиБ.
    remedy: Освободите место и продолжите запуск либо уменьшите save_total_limit или укажите в output_dir другой диск.
  float16_left:
    cause: Активации этой модели превышают предел float16, равный 65 504.
    remedy: Вычисления идут в {dtype}; на GPU без bfloat16 это медленнее.
  float16_overflows:
    cause: "{key} требует float16, но активации этой модели превышают 65 504 и переполняют его."
    remedy: Оставьте {key} в auto, и запуск сам выберет рабочую точность.
  float16_overflowed_step:
    cause: На шаге {step} числа модели превысили предел float16, равный 65 504.
    remedy: Начните заново с выключенным fp16 и без dtype в float16. Только если и это не поможет, скорость обучения слишком высока. Чекпоинты до этого шага сохранены.
  float16_overflowed_answer:
    cause: Посреди этого ответа модель переполнила float16.
    remedy: Спросите ещё раз. Дальше вычисления идут в dtype с большим диапазоном.
  engine_failed:
    cause: Непрерывный батчинг не работает с этой моделью ({reason}).
    remedy: Она отвечает через generate из transformers. Так медленнее, а ответы те же.
  export_overflows:
    cause: Активации этой модели переполняют float16, поэтому экспорт в нём давал бы неверные ответы.
    remedy: Задайте export_dtype равным bfloat16, который занимает столько же, или float32.
  not_finite:
    cause: "Обучение разошлось на шаге {step}: лосс или веса перестали быть конечными числами (NaN)."
    remedy: Начните заново с learning_rate намного меньше {rate}. Чекпоинты до этого шага сохранены.
  unexpected:
    cause: "Непредвиденная ошибка: {error}"
    remedy: Место ошибки показывает трассировка в логе. Пожалуйста, сообщите о ней.
  checkpoint_damaged:
    cause: Чекпоинт шага {step} повреждён или записан не полностью, поэтому запуск продолжен с более раннего места.
    remedy: Эти шаги выполняются заново. Остатки чекпоинта лежат в {path}.
  advice_diverging:
    cause: "Обучение расходится: {metric} сейчас {now} против {before} на шаге {step}."
    remedy: Повтор начнёт новый запуск на тех же строках с learning rate {rate} вместо {old_rate}. Этот запуск остановится и сохранится.
  advice_not_finite:
    cause: "Обучение разошлось на шаге {step}: лосс или веса перестали быть конечными числами (NaN)."
    remedy: Повтор начнёт новый запуск на тех же строках с learning rate {rate} вместо {old_rate}. Этот запуск сохранится.
  advice_overfitting:
    cause: "Модель переобучается: {metric} сейчас {now} против {before} на шаге {step}."
    remedy: Остановите запуск и сделайте его моделью чекпоинт шага {kept}. Запуск можно будет продолжить.
  advice_overfitted:
    cause: "Модель переобучилась: {metric} в конце {now} против {before} на шаге {step}."
    remedy: Сделайте моделью запуска чекпоинт шага {kept}. Чекпоинт последнего шага останется.
  advice_overfitted_in_use:
    cause: "Модель переобучилась: {metric} в конце {now} против {before} на шаге {step}."
    remedy: Модель запуска — чекпоинт шага {kept}, поэтому ничего делать не нужно.
  advice_overfitted_choose:
    cause: "Модель переобучилась: {metric} в конце {now} против {before} на шаге {step}."
    remedy: Результат запуска заменить нельзя. Выбирайте чекпоинт {kept} при оценке, прогнозе и экспорте.
  advice_overfitted_not_kept:
    cause: "Модель переобучается: {metric} сейчас {now} против {before} на шаге {step}."
    remedy: Чекпоинт того шага не сохранён. Уменьшите число эпох или оставьте для keep_best_checkpoint значение auto.
  advice_unconverged:
    cause: "Обучение не сошлось: {metric} сейчас {now} против {before} на шаге {step} и продолжает улучшаться."
    remedy: Новый запуск на тех же строках ({length}), скорее всего, будет лучше. Этот запуск сохранится.
  no_such_advice:
    cause: Для {run} сейчас нет такой рекомендации.
    remedy: "Откройте запуск снова: рекомендации меняются вместе с его графиками."
  result_needed:
    cause: "Результат {run} нельзя заменить: на нём основан {other}."
    remedy: Выбирайте чекпоинт {step} при оценке, прогнозе и экспорте.
  data_changed_since:
    cause: Данные {run} изменились после обучения, поэтому новый запуск отложил бы другие строки.
    remedy: Верните прежние данные. Или клонируйте запуск, чтобы обучить на нынешних.
  got_worse:
    cause: Лосс на валидации вырос с {first} до {last}, так что модель, вероятно, стала хуже.
    remedy: Попробуйте снизить learning rate, сократить число эпох или добавить примеров.
  overfitted:
    cause: "Лосс на валидации был минимальным на шаге {step} ({best}), а в конце составил {last}: это признак переобучения."
    remedy: Экспортируйте чекпоинт, близкий к этому шагу, или сократите число эпох.
  diverged:
    cause: Лосс вырос с {first} до {last}, так что модель, вероятно, стала хуже.
    remedy: Попробуйте снизить learning rate.

  # Exports
  needs_run:
    cause: Запуск не выбран или удалён.
    remedy: Выберите запуск из списка.
  no_weights_yet:
    cause: У запуска {run} нет ни результата, ни чекпоинта.
    remedy: Дайте ему поработать или продолжите его.
  no_such_checkpoint:
    cause: Целого чекпоинта для шага {step} нет.
    remedy: "Шаги с чекпоинтами: {steps}"
  checkpoint_gone:
    cause: Чекпоинт шага {step} повреждён или удалён.
    remedy: Выберите другой.
  run_unfinished_best:
    cause: "Запуск не завершён. Используется чекпоинт шага {step}: на валидации он лучше последнего (шаг {newest})."
    remedy: Чтобы взять другие веса, выберите чекпоинт. Чтобы получить итоговый результат, дождитесь завершения.
  run_unfinished:
    cause: Запуск не завершён, поэтому используется чекпоинт шага {step}.
    remedy: Чтобы получить итоговый результат, дождитесь завершения.
  export_unloadable:
    cause: Экспортированные файлы не удаётся загрузить обратно. {reason}
    remedy: Ничего не сохранено. Проверьте диск и повторите попытку.
  export_differs:
    cause: Логиты экспорта отличаются от логитов обученной модели на {difference}, а допустимо лишь {allowed}.
    remedy: Ничего не сохранено. Адаптер в папке запуска по-прежнему работает с PEFT.
  export_scores_differ:
    cause: Вероятности экспорта и обученной модели расходятся на {difference}, а допустимо лишь {allowed}.
    remedy: Ничего не сохранено. Экспортируйте в float32 или в другом формате.
  no_stock_classifier:
    cause: В transformers нет классификатора последовательностей архитектуры {kind}, который подошёл бы этой модели.
    remedy: Экспортируйте её с format=onnx.
  onnx_untraceable:
    cause: "Эту модель {kind} нельзя преобразовать в ONNX: {reason}"
    remedy: Экспортируйте её в другом формате.
  classifier_not_for_vllm:
    cause: У адаптера классификатора нет варианта для vLLM.
    remedy: Отключите этот параметр или экспортируйте слитую модель.
  export_is_base:
    cause: Экспорт ведёт себя как базовая модель, а не как обученная. Адаптер потерялся при слиянии, вероятно из-за округления.
    remedy: Ничего не сохранено. Адаптер в папке запуска по-прежнему работает с PEFT.
  adapter_idle:
    cause: Адаптер меняет логиты в пределах ошибки округления, поэтому экспорт почти не отличается от базовой модели.
    remedy: Обучайте дольше или повысьте learning rate.
  export_gone:
    cause: Файлов этого экспорта больше нет в {path}.
    remedy: Повторите экспорт.
  export_changed:
    cause: После этого экспорта файлы в {path} были изменены или заменены.
    remedy: Повторите экспорт в новую папку.
  export_out_of_reach:
    cause: Путь {path} ведёт за пределы папок, которые может читать этот дашборд.
    remedy: Возьмите файлы оттуда или запустите дашборд, указав эту папку в --allow.
  export_promised:
    cause: В {path} вот-вот начнёт писать другая задача.
    remedy: Выберите другую папку или дождитесь той задачи.
  export_in_own_folder:
    cause: В {path} Tuneboard хранит другие файлы.
    remedy: Выберите новую папку в {exports} или вне рабочей папки.
  template_differs_with_tools:
    cause: Для диалога с инструментами или рассуждениями экспортированный шаблон чата составляет не тот промпт, что вкладка «Чат».
    remedy: Других диалогов это не касается. Для таких используйте tuneboard serve.
  llama_differs_with_tools:
    cause: Для диалога с инструментами или рассуждениями llama.cpp составляет не тот промпт, что вкладка «Чат».
    remedy: Других диалогов это не касается. Для таких используйте tuneboard serve или слитую модель.
  ollama_reorders_tools:
    cause: Ещё до шаблона Ollama сортирует по имени параметры инструмента и аргументы вызова и отбрасывает такие ключи схемы, как default.
    remedy: "Если у ваших инструментов несколько параметров, проверьте их в Ollama или используйте llama-server: он оставляет их как есть."
  ollama_has_no_tools:
    cause: Modelfile не может записать инструменты так, как этот шаблон чата, поэтому Ollama отклонит запрос с инструментами.
    remedy: Используйте llama-server, который выполняет сам шаблон, или обучайте с tools_prompt=hermes.
  export_prompt_differs:
    cause: Экспортированный токенизатор разбивает вопрос на токены иначе, чем при обучении.
    remedy: Ничего не сохранено. Пожалуйста, сообщите об этом, указав название модели.
  no_adapter:
    cause: Этот запуск обучал веса самой модели, поэтому адаптера у него нет.
    remedy: Экспортируйте его как слитую модель или GGUF.
  vllm_takes_no_rows:
    cause: Адаптер меняет эмбеддинг токена, который уже есть в базовой модели, а формат vLLM этого не поддерживает.
    remedy: "Экспортируйте как слитую модель: её vLLM загрузит без изменений."
  no_quantizer:
    cause: Для типа {type} нужен llama-quantize из llama.cpp, а в PATH его нет.
    remedy: Установите llama.cpp или выберите f16 либо q8_0.
  gguf_needs_converter:
    cause: Встроенный в Tuneboard конвертер GGUF не поддерживает {what}.
    remedy: Перед стартом Tuneboard укажите в {variable} путь к convert_hf_to_gguf.py из llama.cpp или экспортируйте как слитую модель.
  gguf_unverifiable:
    cause: GGUF этой модели может проверить только llama.cpp, а llama-server нет в PATH.
    remedy: Выполните conda install -c conda-forge llama.cpp или brew install llama.cpp и повторите экспорт.
  gguf_not_loaded:
    cause: llama-server не смог загрузить GGUF. Его вывод находится в running_log.txt задания. Ничего не сохранено.
    remedy: Обновите llama.cpp до b9222 или новее, освободите память или экспортируйте объединённую модель.
  gguf_context_too_short:
    cause: Для этой модели llama.cpp ограничивает число токенов значением {length}, а примеры запуска длиннее.
    remedy: Экспортируйте объединённую модель.
  gguf_trained_on_images:
    cause: Этот запуск обучался на изображениях, а экспорт в GGUF содержит только языковую модель.
    remedy: Экспортируйте объединённую модель или адаптер — в них сохраняется визуальный энкодер.
  gguf_text_only:
    cause: GGUF содержит только языковую модель. Он не принимает изображения и звук, даже если этот или более ранний запуск обучался на них.
    remedy: Чтобы сохранить их, экспортируйте объединённую модель или адаптер.
  ollama_other_rope:
    cause: Ollama вычисляет YaRN для Qwen3 иначе, чем при обучении, поэтому ответы могут быть хуже.
    remedy: Используйте llama-server, который вычисляет его так же, как при обучении.
  ollama_own_prompt:
    cause: Для этой архитектуры Ollama игнорирует шаблон из Modelfile и строит собственный промпт, который отличается от обучающего.
    remedy: Используйте llama-server, который выполняет сам шаблон. В Ollama отключите think, если модель не обучали рассуждать, и проверьте её на своих вопросах.
  program_failed:
    cause: Программа {program} завершилась с ошибкой.
    remedy: Её вывод — в файле running_log.txt задачи. Ничего не сохранено.
  llama_tokens_differ:
    cause: llama.cpp разбивает тестовый диалог на токены иначе, чем transformers, поэтому ответы могут быть хуже.
    remedy: Проверьте файл на своих вопросах или разверните слитую модель.
  llama_answer_differs:
    cause: llama.cpp отвечает {theirs!r}, а transformers — {ours!r}.
    remedy: Округление может изменить выбор между близкими вариантами, особенно в компактных типах. Если ответ заметно хуже, экспортируйте в f16.
  modelfile_differs:
    cause: Шаблон чата не просто обрамляет сообщения постоянным текстом, и Modelfile не может это повторить.
    remedy: Промпт Ollama верен для одиночного вопроса, но может отличаться с системным промптом или в следующих репликах. llama-server использует сам шаблон.
  bad_repository:
    cause: "{repository} — недопустимое имя репозитория."
    remedy: "Пишите его как owner/name: латинские буквы, цифры, точки, дефисы и подчёркивания."
  no_token:
    cause: Для отправки нужен токен Hugging Face, а его нет.
    remedy: Выполните hf auth login или задайте HF_TOKEN перед стартом Tuneboard. Токену нужны права на запись.
  repository_public:
    cause: Репозиторий {repository} уже существует и он публичный, поэтому отправленное будет видно всем.
    remedy: Выберите другое имя или отключите hub_private_repo.
  push_refused:
    cause: "Не удалось создать репозиторий: {reason}"
    remedy: Проверьте сеть, имя владельца и права токена на запись.
  push_failed:
    cause: "Экспорт готов и лежит в {path}, но отправить его не удалось: {reason}"
    remedy: Отправьте эту папку через hf upload или повторите экспорт.
  needs_validation:
    cause: "{key} ни на что не влияет: у запуска нет валидационных данных."
    remedy: Задайте val_size или eval_dataset.
  best_lost:
    cause: Лучший чекпоинт (шаг {step}) повреждён или удалён.
    remedy: Результатом запуска стал его последний шаг.
  against_itself:
    cause: Модель {name} нельзя сравнить с ней самой.
    remedy: Укажите другой запуск, один из чекпоинтов или модель.
  against_other_kind:
    cause: "{name} и {other} выдают результаты разного вида, поэтому одной метрикой их не оценить."
    remedy: Модель награды сравнивайте с моделью награды, а остальные запуски — с запуском или моделью, которые дают ответы. Вместо экспортированного классификатора укажите его запуск.
  against_other_template:
    cause: "{name} и {other} обучены с разными шаблонами строки, поэтому нельзя определить, каких строк не видели оба."
    remedy: Оцените оба на одном новом файле и сравните запуски на вкладке «Запуски».
  against_other_layout:
    cause: Запуск {other} обучался на промптах, собранных из других столбцов. Здесь он получает те же промпты, что и {name}, и знакомые ему строки могут остаться незамеченными.
    remedy: Для честного сравнения оцените оба ещё и на одном новом файле.
  against_reads_nothing:
    cause: "{other} не может прочитать ни одну из этих строк."
    remedy: Сравнивайте на строках, которые помещаются в контекст этой модели и не содержат изображений, если она их не принимает.
  nothing_held_out:
    cause: У {name} нет отложенных строк для оценки.
    remedy: Укажите в eval_dataset файл с примерами, которых не было в обучении.
  held_out_changed:
    cause: Этот запуск не сохранил отложенные строки. Его данные изменились или теперь читаются иначе, поэтому эти строки уже не найти.
    remedy: Восстановите данные или укажите в eval_dataset файл с другими примерами.
  nothing_to_evaluate:
    cause: Нет ни одной пригодной строки.
    remedy: Причина указана в предупреждении.
  loss_cut:
    cause: "Строк, у которых лосс посчитан только по началу (токенов: {cutoff}): {count}."
    remedy: Остальные метрики считаются по эталону целиком.
  seen_in_training:
    cause: "Промптов, которые были и в обучающих данных: {count} из {rows}."
    remedy: Метрики дообученной модели выглядят лучше, чем есть. Оцените её на строках, которых она не видела.
  loss_not_finite:
    cause: Лосс одной из моделей не является конечным числом (NaN или inf).
    remedy: Её веса повреждены или переполняют float16. Попробуйте другой чекпоинт.
  measure_worse:
    cause: Метрика «{measure}» ухудшилась с {base} до {tuned}.
    remedy: Прежде чем полагаться на вывод, посмотрите ответы.
  forgetting:
    cause: "Лосс на общем тексте вырос с {base} до {tuned}: модель частично утратила навыки вне своей задачи (катастрофическое забывание)."
    remedy: Если они нужны, подмешайте в данные общие примеры либо уменьшите learning rate или число эпох.
  text_unusable:
    cause: "Текст с индексом {index} нельзя классифицировать: {reason}."
    remedy: Уберите его или отправьте на его месте другой текст.
  bad_conversation:
    cause: "На этот диалог нельзя ответить: {reason}."
    remedy: У каждого сообщения должны быть роль и текст, и хотя бы одно должно быть от пользователя.
  conversation_too_long:
    cause: "Токенов в диалоге: {tokens}, а длина контекста модели — {limit}."
    remedy: Начните новый диалог или сократите этот.
  chat_idle:
    cause: Сообщений не было {minutes} мин, и модели выгружены, чтобы освободить память.
    remedy: Следующее сообщение загрузит их снова.
  chat_busy:
    cause: "{name} отвечает в другой вкладке."
    remedy: Повторите, когда ответ закончится. Сообщение дождётся своей очереди само.
  chat_unloaded:
    cause: Модели не загружены.
    remedy: Отправьте сообщение ещё раз.
  serve_needs_key:
    cause: На {host} моделью сможет пользоваться любой, кому доступна эта машина.
    remedy: Задайте TUNEBOARD_API_KEY или запустите сервер на 127.0.0.1.
  system_has_control_token:
    cause: В системном промпте запуска есть текст служебного токена. При обучении он остался обычным текстом, а другие программы прочитают его как токен.
    remedy: Используйте tuneboard serve, где он тоже остаётся текстом, или обучите заново без него.
  trained_without_chat:
    cause: Обучение шло на строках в собственном формате, который шаблон чата не воспроизводит.
    remedy: В чате модель может отвечать плохо. Подавайте ей обычный текст в формате тех строк или задайте подходящий chat_template.
  pissa_conflict:
    cause: PiSSA меняет веса базовой модели, поэтому не сочетается с {key}.
    remedy: Отключите одно из двух.
  low_rank_optimizer:
    cause: "{optim} экономит память на весах самой модели, а с адаптером они не обучаются."
    remedy: Задайте в finetuning_type значение full или freeze либо выберите другой оптимизатор.
  no_linear_layers:
    cause: "{optim} работает с линейными слоями, а среди обучаемых таких нет."
    remedy: Выберите другой оптимизатор.
  prompt_adds_no_tokens:
    cause: При обучении промпта нельзя выучить эмбеддинги добавленных токенов.
    remedy: Уберите add_special_tokens или используйте LoRA.
  nothing_unfrozen:
    cause: Без слоёв и без additional_target обучать нечего.
    remedy: Задайте freeze_trainable_layers не меньше 1.
  too_many_layers:
    cause: Слоёв для обучения задано {count}, а в модели их {layers}.
    remedy: Уменьшите freeze_trainable_layers или обучайте все веса.
  tuner_refuses:
    cause: "Этот метод не работает с этой моделью: {reason}"
    remedy: Измените метод или его настройки.
  end_token_stays:
    cause: Модель не учили токену EOS {token}, а мягкий промпт этого не исправит, поэтому ответы могут не заканчиваться.
    remedy: Используйте LoRA или возьмите за основу чат-модель.
  prompt_cannot_merge:
    cause: Мягкий промпт нельзя слить с весами модели.
    remedy: Экспортируйте его как адаптер.
  vllm_takes_lora:
    cause: Формат vLLM хранит только обычные матрицы LoRA, а в этом адаптере есть не только они.
    remedy: Экспортируйте как слитую модель или как адаптер для PEFT.
  model_quantized:
    cause: Модель {model} квантизована методом {method}, поверх которого здесь нельзя обучить адаптер.
    remedy: Выберите исходную модель, а для экономии памяти задайте quantization_bit.
  model_is_adapter:
    cause: В {path} лежит адаптер, в котором не указана базовая модель.
    remedy: Укажите базовую модель в поле модели, а эту папку — в adapter_name_or_path.
  ppo_gone:
    cause: Из TRL, на котором работает Tuneboard, убрали PPO.
    remedy: Используйте этап grpo или rloo. Оба принимают reward_model и обходятся без value-модели.
  kto_needs_batch:
    cause: KTO оценивает KL-член по другим ответам того же шага, а в шаге ответ только один.
    remedy: Увеличьте размер батча хотя бы до 2, а лучше до 8.
  prompt_not_online:
    cause: "Мягкий промпт не работает с {stage}: между ним и вопросом оказался бы паддинг."
    remedy: Используйте LoRA.
  reward_needs_consent:
    cause: Файл наград {path} — код на Python, который выполнится с вашими правами.
    remedy: Если доверяете ему, включите trust_remote_code.
  file_missing:
    cause: Файл {path} не найден.
    remedy: Проверьте путь.
  unknown_reward:
    cause: В reward_weights указано {name}, но такой награды в этом запуске нет.
    remedy: "Выберите из списка: {known}."
  no_reward_function:
    cause: В файле наград нет функции, которая содержит reward в имени и принимает completions.
    remedy: "Определите её, например: def reward(completions, references): return [...]"
  bad_rewards:
    cause: Функция {name} не вернула по одному конечному числу на каждый ответ (всего {count}).
    remedy: Возвращайте список с числом или None для каждого элемента completions.
  reward_fails:
    cause: "Ошибка в {name}, строка {line}: {reason}"
    remedy: Исправьте файл наград. Если чекпоинта ещё нет, кнопка «Продолжить» возьмёт исправленный файл; иначе клонируйте запуск.
  not_a_reward_model:
    cause: "{name} — не запуск этапа rm."
    remedy: Обучите модель награды на парах предпочтений и укажите имя или папку её запуска.
  no_signal:
    cause: Для {share} промптов все ответы получили одинаковую награду. Их преимущество (advantage) равно нулю, поэтому на них модель ничему не учится.
    remedy: Возьмите награду, которую модель иногда получает, увеличьте число ответов на промпт или сначала проведите SFT.
  one_label:
    cause: У всех обучающих строк метка {label}, поэтому различать нечего.
    remedy: Добавьте строки с другими метками или выберите столбец с метками в качестве ответа.
  not_labels:
    cause: "Ответы не похожи на метки: строк — {rows}, разных ответов — {distinct}, и большинство встречается лишь раз, например {examples}."
    remedy: Выберите столбец с метками в качестве ответа и дайте каждой метке несколько строк. Если в ячейке несколько меток, задайте label_separator. Чтобы модель научилась писать такие ответы, выберите этап sft.
  labels_not_trained:
    cause: "В некоторых валидационных строках есть метки, которых нет в обучающих: {labels} (всего {count}: {where}). Они засчитываются как ошибки."
    remedy: Добавьте обучающие строки с этими метками или исправьте их написание.
  labels_rare:
    cause: "У некоторых меток обучающих строк меньше {least}: {labels} (всего {count})."
    remedy: Добавьте для них строки или исправьте их, если это опечатки.
  labels_merged:
    cause: "Некоторые метки отличаются от других лишь регистром или пробелами и объединены с ними: {labels}."
    remedy: Если это разные метки, переименуйте их. Иначе приведите каждую к одному написанию в разделе «Проверка» вкладки «Данные».
  blank_labels:
    cause: "Строки с пустым ответом идут в обучение как строки без меток (всего {count}: {where})."
    remedy: Если они просто ещё не размечены, исключите их в разделе «Проверка» вкладки «Данные» или через tuneboard check --cure blank_labels.
  texts_cut:
    cause: "Тексты длиннее {cutoff} ток. обрезаются, и читается только их начало (всего {count}: {where})."
    remedy: Чтобы читать все токены ({needed}), увеличьте cutoff_len или выберите модель с более длинным контекстом, например ModernBERT.
  classifier_takes_no_prompt:
    cause: Классификатор нельзя обучить как мягкий промпт.
    remedy: Выберите метод lora, full или freeze.
  classifier_not_finite:
    cause: Выходы классификатора — не числа. Его веса разошлись, или он переполняется в float16.
    remedy: Возьмите более ранний чекпоинт или обучите заново с меньшим learning rate либо с dtype, равным float32.
  classifier_cannot_stream:
    cause: Классификатор должен знать все метки заранее, поэтому не может обучаться на потоке.
    remedy: Отключите streaming. Чтобы обучать на части большого датасета, задайте max_samples.
  one_verdict:
    cause: У всех ответов одна и та же метка, а для KTO нужны и хорошие, и плохие.
    remedy: Добавьте недостающие, а если есть только хорошие ответы, используйте этап sft.
  data_not_for_stage:
    cause: "{file} содержит {held}, а этап {stage} ожидает {needed}."
    remedy: Выберите другой этап или файл либо укажите роли столбцов в columns.
  characters_lost:
    cause: "Токенизатор модели теряет отдельные символы, например эмодзи в промпте или перевод строки в ответе. Таких примеров: {count} ({where})."
    remedy: Модель не сможет ни читать, ни писать эти символы. Если они важны, выберите другую модель.
  processor_differs:
    cause: Процессор этой модели ставит токены изображения не на место его метки, поэтому разметить их нельзя.
    remedy: Выберите другую модель с поддержкой изображений.
  no_tiles:
    cause: У процессора модели {model} нет do_image_splitting.
    remedy: Оставьте auto, а чтобы токенов стало меньше, уменьшите image_max_pixels.
  hqq_on_one_device:
    cause: Модель, квантованную с помощью HQQ, нельзя разделить между устройствами.
    remedy: Уберите device_map или выберите quantization_method bnb.
  only_eight_bits:
    cause: С {method} обучать можно только в 8 битах.
    remedy: Задайте quantization_bit 8 или используйте quantization_method bnb.
  needs_cuda:
    cause: Для {key} {value} нужен GPU NVIDIA, а у этого запуска его нет.
    remedy: Уберите этот параметр или используйте другую машину.
  no_rope:
    cause: В модели типа {kind} нет RoPE, масштабировать нечего.
    remedy: Уберите rope_scaling.
  rope_scaled:
    cause: "В этой модели уже есть масштабирование RoPE методом {kind}; предел в токенах: {limit}."
    remedy: Уберите rope_scaling и не задавайте cutoff_len выше этого предела.
  bad_memory_limit:
    cause: Значение {size} в max_memory недопустимо для устройства {device}.
    remedy: "Укажите номер GPU или cpu и размер с единицей, например {{0: 20GiB}}."
  does_not_fit:
    cause: Веса модели не помещаются на устройства, а выгруженную часть обучать нельзя.
    remedy: Увеличьте max_memory, квантизуйте базовую модель или выберите модель поменьше.
  modelscope_refuses:
    cause: "Не удалось получить {model} с ModelScope: {reason}"
    remedy: Проверьте там ID и ревизию. Для приватной модели нужен MODELSCOPE_API_TOKEN.
  vision_takes_no_prompt:
    cause: В {model} мягкий промпт нельзя поставить перед изображениями.
    remedy: Используйте LoRA.
  quantized_needs_adapter:
    cause: Модель {model} квантизована методом {method}, поэтому её собственные веса обучать нельзя.
    remedy: Используйте LoRA или выберите исходную модель.
  already_quantized:
    cause: Модель {model} квантизована методом {method}, а для {key} нужны неквантизованные веса.
    remedy: Уберите {key} или выберите исходную модель.
  quantized_cannot_merge:
    cause: Базовая модель изначально квантизована методом {method}, и при слиянии адаптер пропал бы из-за округления.
    remedy: Экспортируйте как адаптер.
  scorer_cannot_talk:
    cause: "{run} — модель награды: она оценивает ответы, а не пишет их."
    remedy: Оцените её или укажите как reward_model в запуске grpo или rloo.
  input_gone:
    cause: Запуску {run} нужен путь {path} ({key}), но там ничего нет.
    remedy: "Укажите новое место на странице запуска или командой: tuneboard relocate {quoted} NEW_PATH"
  relocation_missing:
    cause: По пути {path} ничего нет.
    remedy: Укажите путь, по которому файл или папка находится сейчас.
  nothing_to_relocate:
    cause: Ни один остановленный запуск или перебор в этой рабочей папке не ссылается на {path} или на что-либо внутри.
    remedy: Укажите путь так, как он записан в сообщении запуска. Запуск из другого места сначала добавьте в список через tuneboard open.
  adapted_to_machine:
    cause: "На этой машине нет устройств, на которых начинался запуск, поэтому он продолжается с такими настройками: {changes}."
    remedy: В каждом шаге те же примеры, что и раньше. Лоссы могут отличаться в последних знаках.
  state_is_sharded:
    cause: Чекпоинты {run} сохранены через {kind} для {count} GPU, а на этой машине столько нет.
    remedy: Продолжите запуск на подходящей машине. Здесь можно оценить или экспортировать его чекпоинт либо начать с него новый запуск.
  state_not_packed:
    cause: В архиве запуска {run} есть веса, но нет состояния оптимизатора, поэтому продолжить запуск из него нельзя.
    remedy: Оцените или экспортируйте его чекпоинт либо начните с него новый запуск. Чтобы продолжить, скопируйте папку запуска целиком.
  code_withheld:
    cause: "Запуск {run} получен в архиве, который просит выполнять код, и открыт без этого кода: {keys}."
    remedy: Чтобы продолжить запуск или использовать этот код, откройте архив заново с --trust-remote-code, если доверяете его автору.
  foreign_not_packed:
    cause: Запуск {run} лишь ссылается на папку LLaMA-Factory {path}.
    remedy: Скопируйте эту папку и откройте её на другой машине.
  not_in_pack:
    cause: "В архив не вошло: {path}. Этот объект отсутствует, недоступен странице, общедоступен, имеет формат pickle или исключён по вашей просьбе."
    remedy: Перенесите его на другую машину сами и укажите там его место через tuneboard relocate.
  pack_exists:
    cause: "{path} уже существует."
    remedy: Укажите новый файл.
  pack_no_space:
    cause: Архив занимает {size}, а на диске с {path} свободно {free}.
    remedy: Освободите место или используйте другой диск.
  not_a_pack:
    cause: "{file} — не архив запуска."
    remedy: Создайте его через tuneboard pack или на странице запуска. Zip-архив с данными — это датасет для вкладки «Обучение».
  pack_unzipped:
    cause: "{path} — распакованный архив запуска."
    remedy: Откройте сам zip-файл или снова заархивируйте эту папку.
  pack_damaged:
    cause: Архив {file} повреждён или неполон ({reason}).
    remedy: Скопируйте или скачайте его заново. Ничего не добавлено.
  pack_lacks_file:
    cause: В архиве {file} нет файла {entry}, или его размер не совпадает с заявленным.
    remedy: Соберите архив запуска заново. Ничего не добавлено.
  pack_newer:
    cause: Архив {file} создан в более новом формате Tuneboard {version}.
    remedy: Обновите Tuneboard на этой машине. Ничего не добавлено.
  pack_config:
    cause: "В архиве {file} из Tuneboard {version} есть настройки, которые здесь использовать нельзя: {reason}"
    remedy: Откройте его в той же или более новой версии. Ничего не добавлено.
  pack_unsafe:
    cause: "В архиве {file} есть недопустимое содержимое, например ссылка, pickle или путь за его пределы: {entry}"
    remedy: Попросите архив, созданный через tuneboard pack. Ничего не добавлено.
  pack_too_large:
    cause: "После распаковки архив {file} займёт {size} (файлов: {count}): либо файлов слишком много, либо это намного больше его собственного размера."
    remedy: Попросите архив, созданный через tuneboard pack. Ничего не добавлено.
  pack_renamed:
    cause: Имя {name} в этой рабочей папке уже занято, поэтому открытый запуск назван {new}.
    remedy: Переименуйте его или удалите ненужный.
  parent_ended:
    cause: "Этот запуск основан на {run}, а тот закончился без результата; его статус: {state}."
    remedy: Продолжите {run}, а затем этот запуск. Он снова будет ждать.
  parent_deleted:
    cause: Этот запуск основан на {run}, а тот был удалён или заменён до завершения.
    remedy: Клонируйте этот запуск и выберите другую модель.
  delete_needs_yes:
    cause: Нет терминала, в котором можно спросить, удалять ли {name}.
    remedy: Добавьте --yes.
  run_not_finished:
    cause: Запуск {run} не завершён, поэтому результата у него нет.
    remedy: Продолжите его или укажите один из его чекпоинтов, например {path}/checkpoint-10.
  cannot_go_on_from:
    cause: "{run} — модель награды или мягкий промпт, а с них начать запуск нельзя."
    remedy: Возьмите за основу запуск другого этапа с методом lora, full или freeze.
  not_an_adapter:
    cause: "{name} — не запуск LoRA и не папка с adapter_config.json."
    remedy: Целую модель или запуск с методом full указывайте в поле модели.
  other_base:
    cause: "Запуск {run} обучался на другой модели: {base}."
    remedy: Укажите этот запуск в поле модели и уберите adapter_name_or_path.
  adapter_unfit:
    cause: "Адаптер не подходит к {model}: {reason}"
    remedy: Укажите модель, на которой он обучался.
  run_is_anothers:
    cause: "Запуск {run} принадлежит рабочей папке {workspace} и всё ещё есть в её списке."
    remedy: Удалите его там.
  run_needed:
    cause: Запуску {other} нужны файлы запуска {run}.
    remedy: Сначала удалите {other}.
  adapter_needs_rope:
    cause: Адаптер обучен с масштабированием RoPE {kind} до длины {cutoff}, а в его файлы это не записать.
    remedy: Загружайте базовую модель с тем же масштабированием или экспортируйте как слитую модель.
  not_a_vision_model:
    cause: "{key} ни на что не влияет: модель не принимает изображения."
    remedy: Уберите этот параметр.
  teacher_missing:
    cause: Для дистилляции нужен учитель.
    remedy: Укажите в teacher_model модель покрупнее из того же семейства или запуск.
  teacher_is_student:
    cause: "{teacher} — одновременно и учитель, и обучаемая модель, поэтому учиться нечему."
    remedy: Укажите в teacher_model модель покрупнее из того же семейства или запуск.
  teacher_is_remote:
    cause: Обучение не принимает teacher_url. Для дистилляции нужны вероятности учителя для каждого токена, а эндпоинт их не даёт.
    remedy: Получите ответы этого учителя на ваши промпты через tuneboard synthesize с рецептом answer или в разделе «Генерация» вкладки «Данные». Затем обучите на ответах через sft.
  teacher_vocabulary:
    cause: "У {teacher} и у модели разные токенизаторы, поэтому их вероятности нельзя сравнить. Различающихся токенов: {count}, например {token}."
    remedy: Выберите учителя из семейства модели. Или получите ответы этого учителя на ваши промпты через tuneboard synthesize с рецептом answer и обучите на них через sft.
  teacher_unfit:
    cause: "{teacher} — модель «энкодер — декодер» или мягкий промпт, а из них дистиллировать нельзя."
    remedy: Получите ответы этого учителя на ваши промпты через tuneboard synthesize с рецептом answer и обучите на них через sft.
  teacher_changed:
    cause: "{teacher} — уже не тот учитель, с которым обучался этот запуск."
    remedy: Верните прежнего учителя или клонируйте этот запуск.
  answer_fills_teacher:
    cause: "Ответ длиной max_completion_length не оставит места для промпта в контексте учителя {teacher} (токенов: {limit})."
    remedy: Уменьшите max_completion_length.
  reward_model_changed:
    cause: "{run} — уже не та модель награды, с которой обучался этот запуск."
    remedy: Верните тот запуск или клонируйте этот.
  quantized_cannot_go_on:
    cause: Базовая модель запуска {run} изначально квантизована методом {method}, поэтому его адаптер нельзя слить и взять за основу.
    remedy: Проведите оба запуска на исходной модели с quantization_bit.
  tokenizer_unrelated:
    cause: Этот токенизатор даёт другие ID токенам, которые знает {model}.
    remedy: Укажите токенизатор, который только дополняет словарь модели, или уберите параметр.
  answer_fills_context:
    cause: "Ответ длиной max_completion_length не оставит места для промпта в контексте модели (токенов: {limit})."
    remedy: Уменьшите max_completion_length.
  quantized_needs_lora:
    cause: Сами квантизованные веса обучать нельзя.
    remedy: Используйте LoRA или уберите quantization_bit.
  dora_not_in_8_bits:
    cause: DoRA не работает с 8-битными весами bitsandbytes.
    remedy: Используйте 4 бита или отключите DoRA.
  target_is_quantized:
    cause: Модуль {target} квантизован, поэтому обучать его целиком нельзя.
    remedy: Указывайте только эмбеддинги, нормализации и выходной слой или уберите quantization_bit.
  projector_takes_no_lora:
    cause: В проекторе этой модели нет линейного слоя для адаптера.
    remedy: "Заморозьте его здесь и укажите в additional_target: тогда он обучится целиком."
  no_experts:
    cause: lora_experts ни на что не влияет, так как в модели нет экспертов.
    remedy: Уберите этот параметр.
  experts_take_plain_lora:
    cause: Эксперты этой MoE-модели поддерживают только обычную LoRA, без {key}.
    remedy: Уберите {key} или выключите lora_experts.
  rewards_need_answers:
    cause: В {file} нет ответов, с которыми могла бы сравнивать функция награды.
    remedy: Добавьте столбец с ответами или выберите награду, которой они не нужны, например регулярное выражение или модель награды.
  extra_has_path:
    cause: Значение {key} может быть путём, а страница не может его проверить.
    remedy: Уберите его или начните запуск из терминала.
  endpoint_url_bad:
    cause: URL эндпоинта не является обычным адресом http или https.
    remedy: Укажите его базовый URL, например https://api.openai.com/v1 или http://localhost:8000/v1.
  endpoint_url_secret:
    cause: В URL эндпоинта есть логин или параметры запроса, и они сохранились бы вместе с задачей.
    remedy: Укажите URL без них. Если эндпоинту нужен ключ, следующая ошибка назовёт переменную окружения для него.
  endpoint_not_named:
    cause: Эндпоинт {url} не был указан при старте дашборда.
    remedy: Перезапустите его командой `tuneboard ui --endpoint {url}` или воспользуйтесь терминалом.
  endpoint_key_malformed:
    cause: В {variable} есть пробел или символ, которого не бывает в ключах.
    remedy: Запишите туда только ключ, без «Bearer».
  endpoint_key_missing:
    cause: "{url} требует ключ, а он не задан ({reason})."
    remedy: Задайте {variable} в окружении команды или дашборда и повторите.
  endpoint_key_withheld:
    cause: "{url} требует ключ ({reason}). OPENAI_API_KEY не отправлен, так как это может быть ключ другого сервиса."
    remedy: Если вы доверяете этому адресу, задайте его ключ в {variable} в окружении команды или дашборда.
  endpoint_key_wrong:
    cause: "{url} не принимает ключ из {variable} ({reason})."
    remedy: Исправьте его в окружении команды или дашборда и повторите.
  endpoint_forbidden:
    cause: "{url} не разрешает использовать {name} с этим ключом ({reason})."
    remedy: Проверьте права ключа у провайдера или выберите другую модель.
  endpoint_model_unknown:
    cause: На {url} нет модели {name} ({reason}).
    remedy: Возьмите имя из списка {url}/models.
  endpoint_not_found:
    cause: На {url} нет /chat/completions ({reason}).
    remedy: Проверьте базовый URL. Обычно он оканчивается на /v1.
  endpoint_redirects:
    cause: "{url} перенаправляет на другой адрес (HTTP {status}). Ни данные, ни ключ по перенаправлению не отправляются."
    remedy: Укажите конечный адрес. Часто в нём https вместо http.
  endpoint_quota:
    cause: На {url} исчерпана квота или закончились средства ({reason}).
    remedy: Пополните баланс у провайдера и продолжите.
  endpoint_long_wait:
    cause: "{url} просит подождать {minutes} мин ({reason})."
    remedy: Продолжите, когда это время пройдёт.
  endpoint_rate_limited:
    cause: "{url} уже несколько минут отклоняет все запросы ({reason})."
    remedy: Проверьте у провайдера лимиты частоты запросов и продолжите.
  endpoint_unreachable:
    cause: Нет связи с {url} ({reason}).
    remedy: Проверьте адрес, убедитесь, что сервер работает, и повторите.
  endpoint_failing:
    cause: Запросы к {url} раз за разом завершаются ошибкой ({reason}).
    remedy: Проверьте сервер и повторите. Если он просто медленный, увеличьте request_timeout или уменьшите max_concurrency.
  token_cap_reached:
    cause: "Достигнут лимит токенов ({cap}). Потрачено: {used}, а следующему запросу может понадобиться до {needed}."
    remedy: Чтобы продолжить, увеличьте {key}.
  judge_not_chosen:
    cause: Судья не выбран.
    remedy: Укажите модель или снимите флажок «Спросить модель-судью».
  judge_needs_two:
    cause: Судья сравнивает ответы двух моделей, а у {name} нет базовой модели, которая могла бы отвечать.
    remedy: Укажите в against другой запуск или модель либо оставьте judge_model пустым.
  judge_needs_answers:
    cause: "Судья сравнивает ответы, а в этой оценке их нет: оценивается обычный текст или модель награды."
    remedy: Оставьте judge_model пустым. Для модели, которая пишет текст, подойдёт файл с промптами.
  judge_does_not_decide:
    cause: Если ответы можно проверить точно, как метки, судья не определяет вывод. Его результат лишь показан рядом.
    remedy: Чтобы не тратить на него токены, оценивайте без судьи.
  rubric_without_judge:
    cause: Критерии ни на что не влияют, так как судьи нет.
    remedy: Задайте judge_model.
  judge_failed:
    cause: Сбой судьи. {cause}
    remedy: "Остальные результаты не пострадали. Повторите оценку, когда судья заработает: ответы заново не генерируются."
  chat_model_missing:
    cause: Параметр {key} не задан.
    remedy: Укажите здесь модель или запуск. Если задан URL эндпоинта, укажите модель, которая должна там отвечать.
  chat_model_unknown:
    cause: Нет запуска или папки с именем {name}.
    remedy: Для модели на эндпоинте задайте также {role}_url. Модель на Hub указывается как owner/name.
  chat_model_mute:
    cause: "{name} выдаёт оценки или метки, а текст не пишет."
    remedy: Выберите чат-модель.
  address_from_page:
    cause: Адрес трекера нельзя задать со страницы.
    remedy: Задайте MLFLOW_TRACKING_URI до старта дашборда или используйте терминал.
  option_forbidden:
    cause: "Этот дашборд не принимает {key}: через этот параметр можно запускать другие программы."
    remedy: Уберите его, используйте терминал или запустите дашборд с --allow-remote-code.
  bad_rule:
    cause: "Правило {rule} не является выражением: {reason}"
    remedy: Напишите сравнение, например eval_loss < 0.5.
  unknown_measure:
    cause: В правиле {rule} указано {name}, но такой метрики нет.
    remedy: "Выберите из списка: {known}."
  unknown_operation:
    cause: Запуск не поддерживает операцию контроллера {operation}.
    remedy: "Выберите из списка: {known}."
  bad_controller_file:
    cause: "{path} — не файл контроллера: {reason}"
    remedy: В нём нужны controller_metrics и controllers, а у каждого контроллера — name, triggers, rule и operations.
  rule_faulty:
    cause: "Правило {rule} не удалось вычислить на шаге {step}, и оно пропущено: {reason}"
    remedy: Если так на каждом шаге, оно никогда не сработает.
  rule_never_ran:
    cause: "Правило {rule} ни разу не проверялось: в этом запуске нет значений для {names}."
    remedy: Правилу по метрикам валидации нужны валидационные данные.
  loss_is_no_target:
    cause: При обучении на наградах целевой лосс не имеет смысла.
    remedy: "Задайте вместо него правило, например {{eval_reward > 0.9: stop}}."
  two_strategies:
    cause: "Для запуска задано несколько стратегий обучения на нескольких GPU: {kinds}."
    remedy: Оставьте одну — и в параметрах, и в настройках accelerate.
  deepspeed_overrules:
    cause: Файл DeepSpeed задаёт для {key} значение {value}, и оно перекрыло бы параметры запуска.
    remedy: Укажите там auto.
  launch_flag_reserved:
    cause: Настройка accelerate {key} изменила бы то, что запускает Tuneboard, или то, как он делает шаг.
    remedy: Уберите её.
  slurm_flag_reserved:
    cause: Флаг sbatch {key} Tuneboard задаёт сам, либо это не имя длинного флага.
    remedy: Уберите его.
  uneven_processes:
    cause: Число процессов ({processes}) не делится на {key} ({count}).
    remedy: Сделайте num_processes кратным этому значению.
  gpus_unmatched:
    cause: "Разных GPU в gpu_ids: {ids}, а процессов на машине: {processes}."
    remedy: Укажите по одному GPU на процесс или оставьте в num_processes значение auto.
  no_such_machine:
    cause: "Машины с рангом {rank} нет; всего машин: {machines}."
    remedy: Ранги считаются с 0. Проверьте num_machines.
  machines_need_meeting:
    cause: Для нескольких машин нужны main_process_ip и доступный им всем output_dir.
    remedy: Задайте оба параметра одинаково на всех машинах.
  spread_needs_one_process:
    cause: device_map распределяет один процесс по нескольким GPU, а в этом запуске процессов несколько.
    remedy: Уберите device_map и используйте fsdp или deepspeed либо задайте num_processes 1.
  unknown_preset:
    cause: "{name} — не пресет и не файл .json."
    remedy: "Доступные пресеты: {known}."
  strategy_needs_gpus:
    cause: Для {kind} нужно не меньше двух процессов на GPU. Иначе accelerate молча выберет другой способ обучения.
    remedy: Уберите этот параметр. DDP и DeepSpeed работают и на CPU.
  strategy_needs_package:
    cause: Для {kind} нужен пакет {package}, но он не установлен.
    remedy: Установите его по документации accelerate.
  strategy_changed:
    cause: "Для запуска запрошен {wanted} (процессов: {processes}), а accelerate настроил {got} (процессов: {count})."
    remedy: Проверьте настройки accelerate и наличие устройств.
  sharing_needs:
    cause: "{key} больше 1 работает только с {other}."
    remedy: Задайте {other} или оставьте {key} равным 1.
  sharing_needs_full_attention:
    cause: Параллелизму по контексту нужно полное внимание во всех слоях, а в этой модели есть скользящие окна или рекуррентные слои.
    remedy: Уберите cp_size или возьмите другую модель.
  sharing_needs_plain:
    cause: "{key} больше 1 работает только для декодера с вниманием sdpa, без изображений и мягкого промпта."
    remedy: Оставьте {key} равным 1.
  cannot_be_sharded:
    cause: Для {key} {value} нужны целые веса, а FSDP и ZeRO-3 их шардируют.
    remedy: Используйте DDP или пресет DeepSpeed zero2.
  optimizer_needs_matrices:
    cause: Для {optim} нужны целые матрицы, а {kind} разворачивает их в векторы или шардирует.
    remedy: Используйте AdamW или DDP.
  settings_unreadable:
    cause: "Не удаётся прочитать {path} как словарь настроек: {reason}"
    remedy: Исправьте файл.
  too_few_gpus:
    cause: "Запуску нужны GPU ({wanted}), которых на этой машине нет. Доступные GPU: {ids}."
    remedy: Выберите из них. Чтобы попробовать несколько процессов на CPU, включите use_cpu.
  not_queued:
    cause: Запуска {run} нет в очереди этой машины.
    remedy: Перемещать можно только запуск из очереди.
  nothing_to_save:
    cause: "Запуск {run} сейчас не обучается; его статус: {state}."
    remedy: Сохранить можно только идущий запуск.
  nothing_to_join:
    cause: За {minutes} мин в {path} не начался ни один запуск.
    remedy: Начните или продолжите его на машине 0 с тем же output_dir в общей для всех машин файловой системе.
  auto_resumed:
    cause: "Запуск продолжился автоматически (попытка {count} из {limit}) после сбоя: {cause}"
    remedy: Потеряны только шаги после последнего чекпоинта.
  stalled:
    cause: У запуска нет прогресса с {time}.
    remedy: Он не остановлен. Если он завис, нажмите «Прервать», затем «Убить процесс»; кнопка «Продолжить» возобновит его с последнего чекпоинта.
  settings_edited:
    cause: Файл {file} изменён, а при продолжении правки не учтутся или учтутся лишь частично.
    remedy: "Отмените правку или клонируйте запуск; в терминале: tuneboard train {config} run_name=NEW"
  resume_takes_no_options:
    cause: Запуск продолжается с исходными параметрами, без учёта {options}.
    remedy: "Клонируйте его: tuneboard train {config} {options} run_name=NEW"
  slurm_refuses:
    cause: "Команда {command} завершилась с ошибкой: {reason}"
    remedy: Проверьте slurm_args и работают ли команды Slurm с этой машины.
  rank_died:
    cause: Воркер ранга {rank} завершён принудительно или аварийно; чаще всего причина — нехватка памяти (OOM).
    remedy: Сигнал указан в логе. Кнопка «Продолжить» возобновит запуск с последнего чекпоинта.
  rank_lost:
    cause: "Воркер потерял связь с остальными: {reason}"
    remedy: Проверьте другие машины и сеть. Кнопка «Продолжить» возобновит запуск с последнего чекпоинта.
  accelerate_refuses:
    cause: "accelerate не принимает свои настройки: {reason}"
    remedy: См. accelerate launch --help.
  port_busy_for_ranks:
    cause: Порт {port} занят.
    remedy: Выберите другой main_process_port; если машина одна, уберите его.
  tracker_failed:
    cause: "Трекер {name} дал сбой и больше не получает данные этого запуска: {reason}"
    remedy: Запуск продолжается, его собственный лог цел.
  data_differs_here:
    cause: Эта машина читает не те данные, что машина 0.
    remedy: Разместите на всех машинах одинаковые файлы по одинаковым путям.
  sharded_cannot_answer:
    cause: Если веса или последовательности шардированы между рангами, запуск не генерирует ответы во время обучения.
    remedy: Вместо этого оцените его чекпоинты.
  job_config_missing:
    cause: Не задано ни {inline}, ни {file}.
    remedy: "Передайте конфиг в JSON: в base64 в первой переменной или в файле, указанном во второй."
  job_config_unreadable:
    cause: "{source} не содержит JSON-объекта: {reason}"
    remedy: Исправьте конфиг.
  job_key_missing:
    cause: В конфиге нет {key}.
    remedy: Добавьте этот ключ.
  job_key_refused:
    cause: Tuneboard не поддерживает {key}, а без этого ключа модель выучит не то, что задумано.
    remedy: Уберите его. Поддерживаемые ключи перечислены в docs/containers.md.
  job_tuner_unknown:
    cause: У peft_method нет значения {method}.
    remedy: "Выберите из списка: {known}."
  job_key_ignored:
    cause: Ключ {key} неизвестен и пропущен.
    remedy: Поддерживаемые ключи перечислены в docs/containers.md.
  job_has_changed:
    cause: В {path} лежит запуск с другим конфигом.
    remedy: Задайте новой задаче свой output_dir или включите overwrite_output_dir, чтобы переместить прежний запуск.
  secret_in_settings:
    cause: В настройках accelerate есть {key}, и это значение сохранилось бы в папке запуска.
    remedy: Уберите его. Для AWS укажите в файле профиль или задайте AWS_ACCESS_KEY_ID и AWS_SECRET_ACCESS_KEY.
  sagemaker_needs_login:
    cause: Нет учётных данных AWS.
    remedy: Укажите профиль в файле accelerate или задайте AWS_ACCESS_KEY_ID и AWS_SECRET_ACCESS_KEY.
  sagemaker_one_machine:
    cause: В SageMaker запуск занимает одну машину и сам создаёт на ней процессы.
    remedy: Задайте num_machines 1 и distributed_type 'NO', а в параметре num_processes укажите число GPU машины.
  sagemaker_old_image:
    cause: В образе, который выберет accelerate, версия Python ниже 3.11.
    remedy: Задайте в файле accelerate image_uri либо py_version вместе с pytorch_version и transformers_version нужного образа.
  sagemaker_cannot_take:
    cause: "{key} не работает в SageMaker."
    remedy: Уберите этот параметр. Чем его заменить, описано в docs/scaling.md.
  sagemaker_cannot_track:
    cause: На машине SageMaker нет ни хранилищ ваших трекеров, ни учётных данных для них.
    remedy: "Используйте tensorboard: его файлы вернутся вместе с запуском."
  sagemaker_cannot_save:
    cause: Кнопка «Сохранить» не действует на задачу в SageMaker.
    remedy: Задача сохраняется каждые save_steps шагов.
  sagemaker_cannot_resume:
    cause: Задачу в SageMaker нельзя продолжить с чекпоинта, который лежит на этой машине.
    remedy: Оцените или экспортируйте {path} как есть либо клонируйте запуск.
  sagemaker_refuses:
    cause: "Не удалось отправить задачу в SageMaker: {reason}"
    remedy: Проверьте учётные данные, а также роль, регион и тип инстанса в файле accelerate.
  sagemaker_unreachable:
    cause: Не удалось узнать у SageMaker состояние задачи {job} ({reason}).
    remedy: Запросы повторяются. Проверьте соединение и учётные данные.
  sagemaker_not_stopped:
    cause: "Не удалось остановить задачу {job}, и за неё может начисляться плата: {reason}"
    remedy: Выполните aws sagemaker stop-training-job --training-job-name {job}
  sagemaker_not_fetched:
    cause: "Не удалось получить папку запуска из {address}: {reason}"
    remedy: Кнопка «Продолжить» повторит попытку, не создавая новой задачи.
  sagemaker_ended:
    cause: "SageMaker завершил задачу {job} до окончания запуска: {reason}"
    remedy: Вывод задачи — в логе. Её лимит времени задаёт max_run в разделе additional_args файла accelerate.
  sagemaker_read_other_data:
    cause: В SageMaker из данных получились не те примеры, что здесь.
    remedy: Посмотрите, какие строки там отброшены, а для оценки задайте отдельный eval_dataset.
  target_promised:
    cause: В {path} запишет свой результат запуск {run}.
    remedy: Выберите другую папку.
  target_filled:
    cause: После начала запуска в {path} появились посторонние файлы, поэтому результат туда не скопирован.
    remedy: Очистите эту папку и продолжите запуск. Обучение не повторится.
  deepspeed_file_hidden:
    cause: Файл DeepSpeed, указанный в настройках accelerate, не сохранится вместе с запуском.
    remedy: Уберите deepspeed_config_file и укажите этот файл в параметре deepspeed.

  # Sharing the dashboard, and the API
  host_needs_login:
    cause: Чтобы слушать адрес {host}, дашборду нужен вход по паролю.
    remedy: Добавьте пользователя командой tuneboard user add NAME --users FILE и запустите дашборд с --users FILE. Если он нужен только вам, за прокси или в контейнере, укажите --trusted-host NAME.
  secret_in_reach:
    cause: "{path} лежит в папке, которую может читать страница."
    remedy: Храните этот файл вне рабочей папки и папок, указанных в --allow.
  users_unreadable:
    cause: "{path} — не файл пользователей, или в нём никого нет."
    remedy: Добавьте пользователя командой tuneboard user add NAME --users FILE.
  user_unknown:
    cause: В {path} нет пользователя {name}.
    remedy: Добавьте его командой tuneboard user add.
  bad_user_name:
    cause: Недопустимое имя пользователя.
    remedy: "Используйте до 64 символов: буквы, цифры, точки, дефисы или @."
  password_too_short:
    cause: Пароль слишком короткий.
    remedy: "Минимальное число символов: {count}."
  passwords_differ:
    cause: Пароли не совпадают.
    remedy: Попробуйте ещё раз.
  tls_unusable:
    cause: "Не удаётся использовать сертификат или его ключ: {reason}."
    remedy: Укажите в --tls-cert и --tls-key файлы PEM.
  host_needs_tls:
    cause: На {host} пароли и данные передавались бы по сети без шифрования.
    remedy: Укажите --tls-cert и --tls-key или задайте в --trusted-host прокси с HTTPS. Внутри VPN достаточно --no-tls.
  no_tls:
    cause: Пароли и данные будут передаваться по сети без шифрования.
    remedy: Укажите --tls-cert и --tls-key или поставьте дашборд за прокси с HTTPS.
  not_owner:
    cause: Этот дашборд пускает только учётную запись, из которой запущен, и не может убедиться, что это вы.
    remedy: "Если он ваш, откройте ссылку с токеном, которую он вывел при старте; скрипт передаёт этот токен в виде Authorization: Bearer TOKEN. Если нет, запустите свой командой tuneboard --port 0 или попросите владельца открыть доступ через --users."
  host_not_trusted:
    cause: Этому дашборду не сообщили, что к нему обращаются по имени {host}.
    remedy: Если это ваш прокси, запустите дашборд с --trusted-host {host}.
  bad_root_path:
    cause: "{path} — не тот путь, под которым прокси мог бы отдавать дашборд."
    remedy: Укажите только путь, например --root-path /user/ana/proxy/7860.
  bad_trusted_host:
    cause: "{host} — не имя хоста."
    remedy: Укажите имя из адресной строки браузера, например --trusted-host gpu.example.com.
  flags_conflict:
    cause: "{one} и {other} несовместимы."
    remedy: Уберите одно из двух.
  no_private_folder:
    cause: Tuneboard не может создать свою закрытую папку {path}.
    remedy: Укажите в XDG_STATE_HOME папку, которой владеет эта учётная запись.
  logout_not_stored:
    cause: "Выход действует только до перезапуска дашборда, так как не удаётся записать {path}: {reason}."
    remedy: Разрешите учётной записи дашборда писать в папку этого файла или задайте пользователю новый пароль.
  upload_no_space:
    cause: На диске с {path} нет места для этого файла, поэтому он не сохранён.
    remedy: Освободите там место, например удалив запуски или лишние чекпоинты, и загрузите файл снова.
  uploads_full:
    cause: С этим файлом загруженные файлы заняли бы больше {limit} МиБ.
    remedy: Удалите часть из {path} или увеличьте --max-uploads-total.
  environment_lost:
    cause: Переменные окружения, с которыми задача встала в очередь, утрачены, поэтому она выполнялась без токенов и ключей.
    remedy: Если они нужны, например HF_TOKEN, продолжите её или запустите заново там, где они заданы.
  request_refused:
    cause: Tuneboard отвечает только своей странице и скриптам.
    remedy: Откройте адрес, который он вывел при старте.
  login_needed:
    cause: Для этого дашборда нужен вход.
    remedy: "Войдите, а для API передайте токен из tuneboard user token в виде Authorization: Bearer TOKEN."
  upload_too_large:
    cause: Размер запроса превышает предел в {limit} МиБ.
    remedy: Положите большой файл в папку, указанную в --allow, или увеличьте --max-upload.
  bad_request:
    cause: "Не удаётся обработать запрос: {reason}"
    remedy: "См. /api/docs. Конфиг передаётся как JSON-объект, с Content-Type: application/json."
  not_found:
    cause: "Не найдено: {name}."
    remedy: Проверьте имя или ID. Экспорт можно скачать после его завершения.

  # Scripts and callbacks
  needs_own_processes:
    cause: Запуск с несколькими процессами, DeepSpeed, настройками accelerate или Slurm не может обучаться внутри этого процесса.
    remedy: Передайте detach=True.
  callbacks_cannot_travel:
    cause: Фоновый запуск идёт в отдельном процессе, которому нельзя передать объект Python.
    remedy: Укажите каждый колбэк как file.py:Class или package.module:Class и включите trust_remote_code.
  callbacks_need_consent:
    cause: Колбэки {names} — это код, который выполнится с вашими правами.
    remedy: Если доверяете им, включите trust_remote_code.
  bad_callback:
    cause: "{entry} не указывает на класс."
    remedy: Пишите file.py:Class или package.module:Class.
  not_a_callback:
    cause: "{entry} не существует или не является TrainerCallback."
    remedy: Укажите подкласс transformers.TrainerCallback.
  callback_fails:
    cause: "Не удаётся создать колбэк {entry}: {reason}"
    remedy: Он должен импортироваться и создаваться без аргументов.
  callbacks_left_behind:
    cause: "Запуск продолжается без колбэков, с которыми начинался: {names}."
    remedy: Если они важны, прервите запуск и передайте их в tuneboard.resume.
  job_aborted:
    cause: Задача в {path} прервана.
    remedy: Запустите её заново.

  # Sweeps and upkeep
  is_a_sweep:
    cause: Этот конфиг перебирает параметры, то есть описывает несколько запусков.
    remedy: Запустите его через tuneboard sweep или уберите sweep.
  nothing_to_sweep:
    cause: В конфиге нет параметров для перебора.
    remedy: "Добавьте строку вида sweep: {{learning_rate: 1e-4..3e-3, lora_rank: [8, 32]}}"
  bad_sweep_values:
    cause: "{key} нельзя перебирать по значениям {values}."
    remedy: Укажите список, например [8, 32]. Для чисел подойдёт и возрастающий диапазон, например 1e-4..3e-3; в конце можно добавить log или linear.
  cannot_be_swept:
    cause: "{key} не может различаться между прогонами."
    remedy: Задайте его один раз, вне sweep.
  swept_in_vain:
    cause: При этих параметрах {key} ни на что не влияет, так что прогоны от него не изменятся.
    remedy: Уберите его из sweep.
  not_in_a_sweep:
    cause: В переборе нельзя использовать {key}.
    remedy: Прогоны идут через очередь этой машины, каждый в свою папку. Уберите этот параметр.
  measure_not_of_stage:
    cause: У этапа {stage} нет метрики {measure}.
    remedy: Оставьте в sweep_measure значение auto.
  sweep_needs_validation:
    cause: Прогоны ранжируются по валидационным данным, а их нет.
    remedy: Задайте размер валидации (val_size) или eval_dataset. Если примеров меньше 40, auto ничего не откладывает.
  scores_incomparable:
    cause: При переборе {keys} значения {measure} у разных прогонов несопоставимы.
    remedy: Ранжируйте по eval_exact_match или eval_rouge_l на фиксированном eval_dataset либо оцените прогоны перед выбором.
  name_taken:
    cause: Имя {name} занято.
    remedy: Выберите другое.
  notes_run_gone:
    cause: Этого запуска больше нет в рабочей папке.
    remedy: Скопируйте заметки, если они ещё нужны.
  notes_too_long:
    cause: Заметки слишком длинные.
    remedy: "Сократите их. Максимальное число символов: {limit}."

  # LLaMA-Factory's configs and folders
  keys_unused:
    cause: "Эти настройки не учитываются: {keys}."
    remedy: Запуск идёт без них. Что Tuneboard делает взамен, описано в docs/moving.md.
  keys_refused:
    cause: Tuneboard не поддерживает {keys}, а без этого результат будет другим.
    remedy: Уберите то, без чего можно обойтись. Ближайшие аналоги перечислены в docs/moving.md.
  two_names:
    cause: "{key} и {other} — два имени одного параметра, а значения у них разные."
    remedy: Оставьте одно из них.
  template_is_own:
    cause: Вместо шаблона {name} используется собственный шаблон чата модели.
    remedy: Чтобы взять другой, задайте chat_template.
  adapter_is_merged:
    cause: Прежний адаптер сливается с моделью, а поверх обучается новый.
    remedy: Экспортируйте результат как слитую модель. Чтобы скрыть это сообщение, включите create_new_adapter.
  trains_nothing:
    cause: do_train отключён, поэтому этот конфиг ничего не обучает.
    remedy: Чтобы получить метрики или предсказания модели, откройте вкладку «Оценка».
  is_an_export:
    cause: В этом конфиге есть export_dir, то есть он описывает экспорт.
    remedy: Загрузите его на вкладке «Экспорт» или выполните tuneboard export FILE.
  export_names_nothing:
    cause: В конфиге не указано, что экспортировать.
    remedy: Задайте adapter_name_or_path или укажите папку обученной модели в model_name_or_path.
  no_bf16_here:
    cause: Запрошен bf16, но это устройство ({device}) его не поддерживает.
    remedy: Запуск использует точность, подходящую устройству. Чтобы скрыть это сообщение, уберите bf16.
  not_an_output:
    cause: "{path} — не папка с результатами LLaMA-Factory."
    remedy: Укажите папку, в которой есть trainer_log.jsonl, trainer_state.json или adapter_config.json.
  output_damaged:
    cause: Не удаётся прочитать {path} ({reason}).
    remedy: Скопируйте заново или откройте один из чекпоинтов запуска.
  output_has_no_weights:
    cause: В {path} нет весов в формате safetensors, поэтому доступен только график.
    remedy: Если запуск не завершился, откройте папку одного из его чекпоинтов.
  output_names_no_base:
    cause: В {path} не указано, с какой модели начиналось обучение.
    remedy: "Укажите её: tuneboard open FOLDER --base MODEL"
  output_is_pissa:
    cause: Адаптер в {path} рассчитан на базовую модель, изменённую PiSSA, а не на опубликованную.
    remedy: Откройте его папку pissa_converted.
  read_only:
    cause: Запуск {run} обучен другим инструментом и доступен только для чтения.
    remedy: Чтобы продолжить с его весов, нажмите «Дообучить».
  family_not_for_stage:
    cause: "{model} — модель семейства «{family}», а этап {stage} такие не обучает."
    remedy: Выберите этап {stages} или модель другого семейства.
  format_not_for_model:
    cause: Модель семейства «{family}» после этапа {stage} нельзя экспортировать в формат {format}.
    remedy: "Экспортируйте её в одном из форматов: {formats}."
  predict_plain_text:
    cause: Запуск {run} обучался на обычном тексте, поэтому на промпты не отвечает.
    remedy: Выберите запуск, обученный на промптах и ответах или на метках.
  predict_several_files:
    cause: В {file} несколько файлов данных ({count}).
    remedy: Делайте прогноз по одному файлу за раз.
  predict_which_column:
    cause: Какой столбец в {file} должна читать модель?
    remedy: Выберите тот, где тексты похожи на обучающие.
  predict_which_columns:
    cause: Промпты запуска собраны из столбцов {columns}, и неясно, какие столбцы соответствуют им в {file}.
    remedy: Выберите столбец для каждого, в том же порядке. В командной строке это columns.prompt=[a, b].
  predict_column_lacking:
    cause: "В промпты запуска входило и то, чего нет в {file}: {columns}."
    remedy: Модель ответит без этого. Если здесь столбец назван иначе, задайте сопоставление столбцов.
  predict_columns_differ:
    cause: Промпты запуска собирались из {trained}, а эти собраны из {used}.
    remedy: Модель не видела промптов такого вида, поэтому проверьте её ответы.
  synthesize_no_prompts:
    cause: В {name} нет промптов, которые можно показать учителю.
    remedy: Для документов выберите рецепт documents. Для таблицы укажите столбец с промптами, например columns.prompt=NAME.
  synthesize_no_passages:
    cause: В {name} нет фрагмента, в котором хватило бы текста для вопросов.
    remedy: Выберите документы со связным текстом. Если строки файла — промпты, выберите рецепт answer.
  synthesize_no_examples:
    cause: В {name} нет строки, которая могла бы стать образцом для новых.
    remedy: Добавьте несколько строк из одного промпта и ответа на него, без инструментов.
  synthesize_all_answered:
    cause: У каждой строки {name} уже есть ответ.
    remedy: Чтобы получить больше строк, выберите рецепт expand. Или укажите новый столбец для ответов учителя, например columns.response=teacher.
  synthesize_images:
    cause: В {name} есть изображения, а учителю показывают только текст.
    remedy: Выберите данные без изображений.
  synthesize_row_template:
    cause: Учителю нельзя показывать строки через шаблон строки.
    remedy: Уберите шаблон и укажите столбцы, например columns.prompt=A columns.response=B.
  synthesize_label_unknown:
    cause: В {name} нет обучающих строк с меткой {label}, поэтому для её строк нет образца.
    remedy: Проверьте написание или добавьте несколько строк с этой меткой.
  synthesize_bad_schema:
    cause: "JSON-схема непригодна: {reason}"
    remedy: Исправьте json_schema. Ссылки $ref должны вести внутрь самой схемы.
  synthesize_schema_type:
    cause: JSON-схема описывает не объект и не массив.
    remedy: "Укажите в ней type: object. Для выбора из нескольких слов используйте labels."
  synthesize_unread_texts:
    cause: "Частей документов, которые не читаются и останутся без вопросов: {count}. Первая — страница или раздел {row} в {file}: {reason}."
    remedy: Замените эти файлы или продолжайте без этих частей.
  synthesize_unusable_rows:
    cause: "Строк, непригодных для обучения и не вошедших в результат: {count}."
    remedy: Их список с причинами — на вкладке «Данные» и в tuneboard check.
  synthesize_output_exists:
    cause: "{path} уже существует, или его записывает другая задача."
    remedy: Выберите другое имя. Файлы никогда не перезаписываются.
  synthesize_output_appeared:
    cause: После начала задачи имя {path} занял другой файл.
    remedy: Переместите тот файл и продолжите. Все ответы сохранены.
  synthesize_input_changed:
    cause: После начала задачи изменились данные {name} или тестовые данные к ним.
    remedy: Начните новую задачу. Она возьмёт все готовые ответы, запросы к которым не изменились.
  synthesize_cap:
    cause: "Следующий запрос может превысить лимит токенов ({cap}). Потрачено: {used}, создано строк: {made} из {rows}; оценка расхода на все строки — {tokens}."
    remedy: "Продолжите с большим лимитом: tuneboard resume {job} max_teacher_tokens=N. Готовые строки, если они есть, лежат в файле {file} в той же папке."
  synthesize_useless:
    cause: "Пригодных строк лишь {made} из {tried}, поэтому задача остановлена ({reasons}). Пример: {sample}"
    remedy: См. {file}. Попробуйте учителя сильнее или другую инструкцию, а если ответы обрезаются, увеличьте max_new_tokens. Чтобы всё же продолжить, возобновите задачу с min_usable_share=0.
  synthesize_judge_unreliable:
    cause: Когда два ответа меняются местами, судья сохраняет выбор лишь в {share} пар (из {count}), так что его выбор в основном случаен.
    remedy: "Укажите в judge_model модель сильнее. Или укажите в rejected_model модель слабее: тогда судья не нужен."
  synthesize_one_answer:
    cause: "У созданных строк ({count} из {made}) один и тот же ответ: {answer}"
    remedy: Прочитайте несколько. Если они неверны, возьмите учителя сильнее или объясните в инструкции, чем различаются ответы.
  resume_cannot_change:
    cause: Задача продолжается с исходными параметрами, и изменить {key} нельзя.
    remedy: "Начните новую задачу. При продолжении можно изменить: {keys}."
  predict_output_format:
    cause: У {path} нет расширения, подходящего для записи.
    remedy: "Укажите одно из расширений: {formats}."
  predict_output_exists:
    cause: Файл {path} уже существует, или в него пишет другой прогноз.
    remedy: Выберите другое имя. Файлы никогда не перезаписываются.
  predict_output_appeared:
    cause: После начала прогноза имя {path} занял другой файл.
    remedy: Переместите этот файл и продолжите. Готовые ответы сохранены.
  predict_output_in_own:
    cause: В {path} Tuneboard хранит другие данные.
    remedy: Выберите файл в {exports} или вне рабочей папки.
  predict_output_gone:
    cause: Файл {path} пропал или изменён после записи.
    remedy: Повторите прогноз.
  predict_over_sheet_limit:
    cause: "Строка {row} из {file} не помещается в книгу: предел строк — {rows}, символов в ячейке — {characters}."
    remedy: Запишите результат в файл .csv, .jsonl или .parquet.
  predict_workbook_converted:
    cause: В новой книге только лист, прочитанный из {file}, а каждая ячейка записана как видимый в ней текст.
    remedy: Чтобы не потерять форматы и другие листы, сначала сохраните файл как .xlsx.
  predict_file_changed:
    cause: Файл {path} изменился после начала прогноза, поэтому ответы могут не соответствовать его строкам.
    remedy: Верните прежний файл и продолжите или начните новый прогноз.
  predict_model_changed:
    cause: Модель {run} изменилась после начала прогноза.
    remedy: Начните новый прогноз, чтобы на все строки ответила одна модель.
  predict_answers_cut:
    cause: "Ответов, обрезанных на max_new_tokens: {count}."
    remedy: Эти прогнозы неполны. Увеличьте max_new_tokens и повторите прогноз.
  job_not_resumable:
    cause: "{name} — задание типа {kind}, его нельзя продолжить."
    remedy: Запустите его заново.
  trial_unscored:
    cause: Валидация не дала метрику, по которой ранжируются прогоны. Точность есть только у ответов-меток.
    remedy: Выберите другую sweep_measure, например eval_exact_match.
  auto_needs_rows:
    cause: "Автоподбору нужны пригодные строки для обучения, выбора и теста: не меньше {fewest}. В данных их {rows}."
    remedy: Добавьте строки или выполните tuneboard check, чтобы узнать, почему часть непригодна. Обычному запуску хватит и меньшего числа.
  auto_needs_real_rows:
    cause: "Автоподбору для выбора и теста нужно реальных строк: не меньше {fewest}. В данных их {rows}, а синтетические строки их не заменяют."
    remedy: Добавьте реальные строки или задайте и eval_dataset, и test_dataset. Обычному запуску нужно меньше.
  auto_needs_test:
    cause: Не удалось отложить тестовые строки так, чтобы остались строки для обучения.
    remedy: Уменьшите test_size, добавьте строки с другими промптами или задайте test_dataset.
  test_is_training_data:
    cause: В тестовых данных есть большинство обучающих промптов, поэтому они не покажут, как модель справляется с новыми.
    remedy: "Укажите другие тестовые данные или не указывайте их: тогда автоподбор сам отложит часть строк."
  not_with_auto:
    cause: "{key} нельзя использовать с автоподбором: он сам планирует прогоны и читает данные целиком."
    remedy: Уберите этот параметр. Чтобы попробовать свои модели, перечислите их в models.
  models_given_twice:
    cause: Заданы и models, и model_name_or_path.
    remedy: Оставьте что-то одно.
  measure_needs_one_model:
    cause: Метрика {measure} зависит от токенизатора, поэтому по ней нельзя ранжировать разные модели.
    remedy: Уберите sweep_measure или укажите одну модель.
  model_too_large_here:
    cause: Модель не помещается в память этой машины.
    remedy: Чтобы попробовать её, нужна машина с большим объёмом памяти.
  model_not_tried:
    cause: За оставшееся время эта модель вряд ли победила бы.
    remedy: Увеличьте time_limit или укажите её в models.
  trial_out_of_time:
    cause: Скачивание и загрузка модели заняли большую часть оставшегося времени.
    remedy: Увеличьте time_limit. Скачанное сохранится до следующего раза.
  time_limit_passed:
    cause: "Ушло {spent} мин: за {limit} мин на этой машине нельзя обучить и протестировать модель."
    remedy: Увеличьте time_limit.

options:
  Options:
    model_name_or_path:
      label: Модель
      help: ID на Hub, папка модели или имя запуска, который нужно дообучить.
    dataset:
      label: Данные
      help: Файл, папка или ID на Hub. Несколько — через запятую; name#500 берёт 500 строк.
    finetuning_type:
      label: Метод
      help: "Что обучать: адаптер LoRA, все веса, несколько слоёв или мягкий промпт."
    stage:
      label: На чём учить
      help: Что содержится в данных.
    teacher_model:
      label: Учитель
      help: "Модель покрупнее из того же семейства или запуск: ID на Hub, папка или имя запуска."
    multi_label:
      label: Несколько меток в строке
      help: Может ли у строки быть несколько меток или ни одной. При auto включено, если ответы — списки или имеют вид a; b.
    label_separator:
      label: Разделитель меток
      help: Что стоит между метками строки, например ; или newline; для JSON-списков — none. Если разделитель задан, пустой ответ означает строку без меток.
    pref_loss:
      label: Лосс предпочтений
      help: sigmoid — это обычный DPO. Для ORPO и SimPO не нужна референсная модель.
    pref_beta:
      label: Бета
      help: "Сила KL-штрафа: чем выше, тем ближе модель к референсной. При auto — 0.1, для SimPO — 2."
    pref_ftx:
      label: Вес SFT-лосса
      help: Добавляет SFT-лосс выбранных ответов с этим весом.
    simpo_gamma:
      label: Отрыв в SimPO (gamma)
      help: Насколько награда выбранного ответа должна превышать награду отклонённого.
    kto_chosen_weight:
      label: Вес хороших ответов
      help: Вес хороших ответов в функции потерь.
    kto_rejected_weight:
      label: Вес плохих ответов
      help: Вес плохих ответов в функции потерь. При auto суммарный вес плохих ответов равен суммарному весу хороших.
    reward_funcs:
      label: Встроенные награды
      help: Любые из exact_match, final_number, json_valid. Если наград не задано, используется exact_match.
    reward_pattern:
      label: Награда за шаблон
      help: Регулярное выражение. Ответ, в котором оно найдено, получает 1.
    reward_length:
      label: Награда за длину
      help: Целевая длина в токенах. Ответ такой длины получает 1, вдвое длиннее или короче — 0.5.
    reward_model:
      label: Модель награды
      help: Имя или папка запуска этапа rm.
    reward_file:
      label: Функции наград
      help: Файл Python. Каждая функция с reward в имени вызывается так же, как в TRL. Нужен trust_remote_code.
    reward_weights:
      label: Веса наград
      help: "По именам, например {{final_number: 2, length: 0.5}}. Вес остальных — 1."
    num_generations:
      label: Ответов на промпт
      help: "Размер группы: ответы на один промпт сравниваются между собой. Батч считается в промптах."
    max_completion_length:
      label: Макс. длина ответа
      help: Наибольшая длина ответа в токенах. При auto — 256 или вдвое больше награждаемой длины.
    temperature:
      label: Температура
      help: Температура, с которой сэмплируются ответы.
    beta:
      label: KL-штраф (beta)
      help: Штраф за расхождение с референсной моделью. При auto — 0 для GRPO и 0.05 для RLOO.
    distill_beta:
      label: Дивергенция (beta)
      help: "1 — обратная KL: модель держится того, что учитель считает вероятным; 0 — прямая KL: модель охватывает всё, что он может сказать. Между ними — дивергенция Йенсена — Шеннона."
    eval_dataset:
      label: Данные для валидации
      help: Используются вместо части обучающих данных.
    val_size:
      label: Размер валидации
      help: "Примеры, отложенные случайно, целыми группами с одним промптом: меньше 1 — доля, иначе количество; 0 — без валидации. При auto — около 5%, от 8 до 200 примеров, и ни одного, если их меньше 40."
    max_samples:
      label: Макс. строк из датасета
      help: Взять столько случайных строк из каждого датасета.
    interleave_probs:
      label: Веса датасетов
      help: "По одному на датасет, например 3, 1: их доли среди обучающих примеров."
    mix_strategy:
      label: Смешивание
      help: concat берёт каждый пример один раз. Чтобы соблюсти веса, interleave_under пропускает часть примеров, а interleave_over повторяет. При auto — interleave_over, если есть веса, иначе concat.
    cutoff_len:
      label: Макс. длина последовательности
      help: Наибольшая длина примера в токенах. При auto подбирается по данным, насколько позволяют контекст модели и память.
    long_examples:
      label: Длинные примеры
      help: "При whole ответ никогда не обрезается: обычный текст делится на части, а другие слишком длинные примеры считаются непригодными. Можно также обрезать их все (truncate), пропустить, сколько бы их ни было (drop), или отклонить запуск (refuse)."
    block_size:
      label: Размер блока
      help: Длинный обычный текст делится на блоки по столько токенов; столько же вмещает блок при упаковке. При auto — cutoff_len, если вы его задали; иначе 2048 с упаковкой и 4096 без неё.
    max_dropped_share:
      label: Доля непригодных строк
      help: Запуск отклоняется, если непригодных строк в датасете больше этой доли и больше пяти.
    dataset_seed:
      label: Сид данных
      help: Для выборки строк, отделения валидации и смешивания.
    columns:
      label: Сопоставление столбцов
      help: "Что в каком столбце, например {{prompt: text, response: category}}. Список объединяет несколько столбцов в один промпт или один JSON-ответ. Запись a.b обращается к вложенному значению."
    column_types:
      label: Типы в JSON-ответе
      help: "Например, {{zip: text}}; также number, boolean или json. Остальные столбцы получают тип, общий для всех их ячеек, а иначе text."
    file_splits:
      label: Сплиты файлов в папке
      help: "Назначение файла, если оно не ясно из имени, например {{blood_test.csv: train}}; также validation, test или ignore."
    data_formatter_template:
      label: Шаблон строки
      help: Превращает строку в один текст с подстановками {{{{column}}}}. Шаблон чата к нему не применяется.
    response_template:
      label: Шаблон ответа
      help: Маркер перед ответом в шаблоне строки или обычном тексте. В лосс входит только то, что идёт после него.
    model_name:
      label: Имя ассистента
      help: Подставляется в данных вместо {{{{name}}}}.
    model_author:
      label: Автор ассистента
      help: Подставляется в данных вместо {{{{author}}}}.
    sheet:
      label: Лист
      help: "Какой лист книги читать. Если файлов несколько, можно задать для каждого: {{a.xlsx: June}}."
    header_row:
      label: Строка заголовка
      help: Номер строки с именами столбцов, как в табличном редакторе; 0 — если её нет. Если пусто, определяется автоматически.
    read_hidden_rows:
      label: Читать скрытые строки
      help: Читать и те строки книги, которые отфильтрованы или скрыты.
    dataset_encoding:
      label: Кодировка файла
      help: "Например, cp1250 или shift_jis, для файлов не в Юникоде. Можно задать для каждого файла: {{a.csv: cp1250}}."
    dataset_dir:
      label: Папка данных
      help: Содержит dataset_info.json; здесь же ищутся данные по относительным путям.
    streaming:
      label: Потоковое чтение
      help: Токенизировать во время обучения и проверять только первые 1000 строк каждого датасета. Нужен max_steps.
    buffer_size:
      label: Буфер перемешивания
      help: Поток перемешивается в пределах этого числа примеров.
    default_system:
      label: Системный промпт
      help: Добавляется в каждый диалог, где нет своего.
    chat_template:
      label: Шаблон чата
      help: "Вместо шаблона модели: plain, alpaca, chatml, llama3, mistral, gemma, файл .jinja или сам код Jinja."
    tools_prompt:
      label: Формат вызова инструментов
      help: native оставляет их шаблону чата, а если тот их теряет, использует hermes.
    enable_thinking:
      label: "Режим рассуждения"
      help: "Рассуждает ли модель перед ответом. auto включает его, если в обучающих ответах есть рассуждение. При выключении рассуждение из данных пропускается."
    add_special_tokens:
      label: Новые спецтокены
      help: Токены, добавляемые в словарь, например <think>, </think>. Их эмбеддинги обучаются.
    special_tokens:
      label: Токены PAD, EOS, BOS и UNK
      help: "Например, {{pad_token: <PAD>}}. Те, которых нет в токенизаторе, добавляются и обучаются."
    train_on_prompt:
      label: Обучать на промптах
      help: Считать лосс не только на ответах, но и на промптах.
    mask_history:
      label: Только последний ответ
      help: Предыдущие ответы диалога служат контекстом и в лосс не входят.
    loss_scale:
      label: Веса в лоссе
      help: "Веса частей ответа: react, ignore_empty_think или правила вида {{\"Action:\": 2, \"/[0-9]+/\": 3}}."
    lora_rank:
      label: Ранг LoRA
      help: Размер адаптера. Чем выше ранг, тем больше можно выучить и тем больше нужно памяти.
    lora_alpha:
      label: Альфа LoRA
      help: Выход адаптера умножается на отношение альфы к рангу. При auto оно равно 2.
    lora_dropout:
      label: Дропаут LoRA
      help: Доля входов адаптера, которая обнуляется при обучении.
    lora_target:
      label: Целевые модули
      help: Имена вроде q_proj, v_proj или all — все линейные слои, кроме LM-головы, а также экспертов и маршрутизаторов MoE.
    lora_experts:
      label: LoRA на экспертах
      help: Дать адаптер и каждому маршрутизируемому эксперту. Модель может выучить больше, но памяти и времени нужно гораздо больше.
    additional_target:
      label: Также обучать
      help: Модули, которые обучаются целиком, например embed_tokens, lm_head, norm.
    use_dora:
      label: DoRA
      help: Обучать норму каждой строки весов отдельно от направления. Работает медленнее.
    use_rslora:
      label: rsLoRA
      help: Делить альфу на квадратный корень из ранга. Подходит для высоких рангов.
    loraplus_lr_ratio:
      label: Коэффициент LoRA+
      help: Во сколько раз выше learning rate у матриц B адаптера, например 16.
    pissa_init:
      label: PiSSA
      help: Инициализировать адаптер главными компонентами базовой модели, а не нулём.
    pissa_iter:
      label: Итерации PiSSA
      help: Число итераций быстрого SVD; -1 — точное SVD.
    pissa_convert:
      label: Конвертировать PiSSA
      help: Также сохранить в pissa_converted обычный адаптер LoRA для неизменённой базовой модели.
    freeze_trainable_layers:
      label: Обучаемые слои
      help: Столько последних слоёв; при отрицательном числе — первых.
    num_virtual_tokens:
      label: Виртуальные токены
      help: "Длина мягкого промпта: обучаемые токены, которые ставятся перед каждым примером."
    prompt_tuning_init_text:
      label: Начальный текст промпта
      help: Промпт инициализируется этим текстом, с повтором или обрезкой. Если пусто — случайными токенами.
    image_max_pixels:
      label: Макс. пикселей в изображении
      help: Изображения крупнее уменьшаются до этого числа пикселей.
    do_image_splitting:
      label: Делить на тайлы
      help: Делить каждое изображение на тайлы. Если отключить, модель вроде SmolVLM видит меньше деталей, но тратит в десять раз меньше токенов. При auto — как задано в модели.
    freeze_vision_tower:
      label: Заморозить визуальный энкодер
      help: Не обучать энкодер изображений.
    freeze_multi_modal_projector:
      label: Заморозить проектор
      help: Не менять часть между визуальным энкодером и языковой моделью.
    learning_rate:
      label: Learning rate
      help: "При auto зависит от размера модели: для LoRA — 1e-3 при 135M параметров и 2e-4 при 8B, для full — вдесятеро меньше, для freeze — втрое. Для промпта — 0.03. На всех этапах, кроме sft, — ниже. Для энкодера при full — 1e-4, а если он крупнее MiniLM — меньше."
    max_steps:
      label: Макс. шагов
      help: Число шагов оптимизатора вместо числа эпох.
    num_train_epochs:
      label: Эпохи
      help: Число проходов по данным. В sft для вопросов по документам и для небольшого числа строк с метками или JSON значение по умолчанию повышается, но не более чем до 12. У классификатора по умолчанию от 2 до 20, в зависимости от числа строк.
    per_device_train_batch_size:
      label: Размер батча
      help: "Примеров в батче на каждом устройстве. На потребность в памяти не влияет: шаг делится на микробатчи, которые в неё помещаются."
    gradient_accumulation_steps:
      label: Накопление градиента
      help: Сколько батчей составляют один шаг оптимизатора.
    packing:
      label: Упаковка примеров
      help: "Считать батч в блоках по block_size токенов, а не в примерах: шагов меньше, но они крупнее. Обучение не ускоряет. При auto включается для этапа pt."
    lr_scheduler_type:
      label: Расписание learning rate
      help: Как меняется learning rate после прогрева.
    warmup_steps:
      label: Шаги прогрева
      help: Длина прогрева в шагах; если меньше 1 — доля.
    warmup_ratio:
      label: Доля прогрева
      help: Доля шагов, за которую learning rate растёт от нуля.
    optim:
      label: Оптимизатор
      help: Adafactor, 8-битные, GaLore и APOLLO требуют меньше памяти, чем AdamW. Последние два не для адаптеров.
    optim_args:
      label: Аргументы оптимизатора
      help: Например, rank=64, update_proj_gap=100, scale=0.25.
    neftune_noise_alpha:
      label: Альфа NEFTune
      help: Шум в эмбеддингах при обучении, например 5. Отключает быстрый режим.
    weight_decay:
      label: Weight decay
      help: Стягивает обучаемые веса к нулю.
    max_grad_norm:
      label: Клиппинг градиента
      help: Градиенты с большей нормой уменьшаются до этой; 0 — без клиппинга.
    train_sampling_strategy:
      label: Порядок примеров
      help: random перемешивает примеры заново в каждой эпохе, sequential сохраняет порядок файла.
    seed:
      label: Сид
      help: Для начальных весов адаптера, порядка примеров и дропаута.
    logging_steps:
      label: Интервал логирования
      help: Шагов между точками графика. При auto — 1, в очень долгих запусках — до 10.
    eval_steps:
      label: Интервал валидации
      help: Шагов между валидациями; на последнем шаге она идёт всегда. При auto занимает около десятой части времени запуска.
    eval_first_step:
      label: Валидация на первом шаге
      help: Даёт начальную точку графика валидации. При auto включена, если не задан eval_steps.
    eval_samples:
      label: Примеры ответов
      help: На сколько валидационных промптов модель отвечает при каждой валидации. Ответы видны на странице запуска.
    predict_with_generate:
      label: Генерация при валидации
      help: При каждой валидации отвечать на все её промпты и логировать точное совпадение, ROUGE и подобные метрики. Это медленно.
    keep_best_checkpoint:
      label: Хранить лучший чекпоинт
      help: Сохранять чекпоинт при каждом улучшении на валидации и не удалять лучший. Если задан save_steps, при auto он хранится, только когда становится результатом.
    load_best_model_at_end:
      label: Итог — лучший чекпоинт
      help: При auto результатом станет лучший чекпоинт, если он явно превосходит последний шаг по метрике самой задачи. При true берётся чекпоинт с наименьшим лоссом или наибольшей наградой на валидации, при false — последний шаг.
    save_steps:
      label: Интервал сохранения
      help: Шагов между чекпоинтами. При auto — десятая часть запуска, от 10 до 500 шагов.
    save_total_limit:
      label: Хранить чекпоинтов
      help: Более старые удаляются. При auto хранятся 10 адаптеров или 2 модели.
    plot_loss:
      label: Сохранять графики
      help: Сохранять графики лосса в PNG в папке запуска.
    early_stopping_steps:
      label: Ранняя остановка
      help: Завершить запуск после стольких валидаций подряд без улучшения.
    early_stopping_threshold:
      label: Порог ранней остановки
      help: Для ранней остановки засчитывается только улучшение больше этого.
    target_loss:
      label: Целевой лосс
      help: Завершить запуск, когда лосс на валидации опустится до этого значения; без валидации — лосс на обучении.
    max_minutes:
      label: Лимит времени
      help: Завершить запуск через столько минут обучения, с учётом всех продолжений.
    rules:
      label: Правила
      help: "Выражения с метриками из лога и действия, например {{grad_norm > 50: save}}."
    trainer_controller_config_file:
      label: Файл контроллера
      help: Правила в формате fms-hf-tuning.
    auto_resume:
      label: Продолжать после сбоя
      help: Сколько раз после сбоя запуск сам продолжится с последнего чекпоинта.
    stall_minutes:
      label: Отмечать зависание
      help: Запуск без прогресса в течение стольких минут помечается, но не останавливается.
    callbacks:
      label: Колбэки
      help: Классы TrainerCallback в виде package.module:Class или file.py:Class. Нужен trust_remote_code.
    sweep:
      label: Пространство поиска
      help: "Список или диапазон для каждого параметра, например {{lora_rank: [8, 32], learning_rate: 1e-4..3e-3}}. Тогда кнопка «Запустить» создаст несколько прогонов и составит их рейтинг."
    sweep_trials:
      label: Прогоны
      help: Число прогонов. При auto — все сочетания из списков, а если есть диапазон — 12.
    sweep_measure:
      label: Ранжировать по
      help: Метрика, по которой ранжируются прогоны. При auto — лосс на валидации; для GRPO и RLOO — награда; для классификатора — точность.
    sweep_pruning:
      label: Отсеивать слабые прогоны
      help: Останавливать прогон, если он хуже медианы завершённых на том же шаге.
    report_to:
      label: Трекеры
      help: Любые из tensorboard, wandb, mlflow, trackio, aim. Собственный лог запуска ведётся всегда.
    experiment:
      label: Эксперимент
      help: Проект или эксперимент, к которому трекер отнесёт запуск.
    exp_metadata:
      label: Метаданные эксперимента
      help: "Записываются вместе с параметрами, например {{team: search}}."
    aim_repo:
      label: Репозиторий Aim
      help: Если пусто — trackers/aim в рабочей папке.
    mlflow_tracking_uri:
      label: URI трекинга MLflow
      help: Если пусто — $MLFLOW_TRACKING_URI, а без неё — trackers/mlflow.db в рабочей папке.
    training_logs_filename:
      label: Доп. файл лога
      help: Файл в папке запуска, куда лосс пишется в формате fms-hf-tuning.
    model_revision:
      label: Ревизия
      help: Ветка, тег или коммит модели на Hub. Запуск запоминает использованный коммит.
    adapter_name_or_path:
      label: Начать с адаптера
      help: Имя запуска или папка адаптера LoRA. Сначала он сливается с моделью.
    tokenizer_name_or_path:
      label: Токенизатор
      help: ID на Hub или папка — вместо токенизатора модели.
    model_hub:
      label: Хаб
      help: Где искать модель по ID.
    cache_dir:
      label: Папка кеша
      help: Куда скачивать модели вместо обычного кеша хаба.
    trust_remote_code:
      label: Доверять внешнему коду
      help: Некоторые модели содержат код на Python; награды и колбэки — тоже код. Он выполняется с вашими правами.
    rope_scaling:
      label: Масштабирование RoPE
      help: Увеличивает длину контекста модели до cutoff_len. Если cutoff_len — auto, то не более чем вчетверо.
    shift_attn:
      label: Разреженное внимание со сдвигом
      help: 'Приём LongLoRA для ускорения обучения на длинных примерах: внимание действует внутри групп в четверть макс. длины последовательности. При валидации и в ответах внимание полное.'
    embedding_size_multiple_of:
      label: Кратность размера словаря
      help: При добавлении токенов число эмбеддингов округляется вверх до кратного этому значению.
    dtype:
      label: Тип весов
      help: При auto — 16 бит для адаптера на GPU, иначе float32.
    bf16:
      label: Смешанная точность bf16
      help: Вычислять в bfloat16. При auto включается на GPU с поддержкой bfloat16 и на CPU, где так оказывается быстрее.
    fp16:
      label: Смешанная точность fp16
      help: Вычислять в float16. При auto включается на GPU без bfloat16.
    quantization_bit:
      label: Битность квантизации
      help: Хранить замороженные веса в 4 битах (QLoRA) или в 8, чтобы сэкономить память.
    quantization_method:
      label: Метод квантизации
      help: У bitsandbytes и HQQ есть 4 и 8 бит, у torchao и EETQ — 8.
    quantization_type:
      label: 4-битный тип
      help: NF4 лучше соответствует распределению весов, чем FP4.
    double_quantization:
      label: Двойная квантизация
      help: "Квантизовать и масштабы: экономит 0.4 бита на вес."
    bnb_4bit_compute_dtype:
      label: Вычисления при 4 битах
      help: Тип, в который распаковываются веса. При auto — тип весов.
    flash_attn:
      label: Реализация внимания
      help: fa2 и fa3 — это FlashAttention, а disabled — это eager-внимание из transformers. Любое значение, кроме auto, отключает быстрый режим.
    device_map:
      label: Карта устройств
      help: Размещает слои модели, которая не помещается на один GPU, последовательно на нескольких.
    max_memory:
      label: Макс. память на устройство
      help: "Сколько памяти веса могут занять на каждом устройстве, например {{0: 20GiB, 1: 24GiB}}."
    gradient_checkpointing:
      label: Градиентный чекпоинтинг
      help: Экономит память за счёт пересчёта активаций, но замедляет обучение до полутора раз. При auto включается лишь в стольких слоях, сколько требует память.
    checkpointed_layers:
      label: Слои с чекпоинтингом
      help: Начальное число слоёв. Оно растёт, если пример не помещается.
    max_tokens_per_pass:
      label: Макс. токенов в микробатче
      help: Шаг делится на микробатчи не длиннее этого числа токенов; градиент тот же. При auto зависит от свободной памяти.
    gpu_memory_fraction:
      label: Доля памяти GPU
      help: Наибольшая доля памяти GPU (VRAM), которую может занять запуск.
    fast_path:
      label: Быстрый режим
      help: Тот же градиент без паддинга и полного тензора логитов. Если отключить, transformers и TRL считают стандартным способом.
    torch_compile:
      label: torch.compile
      help: Компиляция занимает около минуты, зато ускоряет обучение на GPU. При auto включается для долгих запусков на GPU.
    cuda_graphs:
      label: Графы CUDA
      help: Один раз записать работу GPU и воспроизводить её, чтобы он не ждал Python. При auto включается для запусков от 200 шагов.
    use_cpu:
      label: Обучать на CPU
      help: Не использовать GPU, даже если он есть.
    num_processes:
      label: Процессы
      help: "Для обучения на нескольких GPU: по одному на GPU, суммарно по всем машинам. При auto — по одному на машину или по числу GPU в gpu_ids."
    gpu_ids:
      label: Номера GPU
      help: Например, 0, 1. Если пусто, запуск займёт те, что освободятся первыми.
    deepspeed:
      label: DeepSpeed
      help: zero1, zero2, zero3, zero2_offload, zero3_offload или ваш файл JSON.
    fsdp:
      label: FSDP2
      help: Шардирует веса между GPU. Без этого и без DeepSpeed каждый GPU хранит копию (DDP).
    cp_size:
      label: Параллелизм по контексту
      help: Между сколькими GPU делится каждый пример. Нужен FSDP2.
    sp_size:
      label: Параллелизм по последовательности
      help: Между сколькими GPU делится каждый пример. Нужен DeepSpeed.
    num_machines:
      label: Машины
      help: Число узлов в многоузловом запуске. Папка запуска должна быть доступна им всем.
    machine_rank:
      label: Ранг этой машины
      help: Номер этой машины. Машина 0 создаёт запуск. Остальные присоединяются через его output_dir.
    main_process_ip:
      label: Адрес главного процесса
      help: Адрес машины 0, по которому она доступна остальным.
    main_process_port:
      label: Порт главного процесса
      help: Если пусто — любой свободный для одной машины и 29500 для нескольких.
    accelerate_config_file:
      label: Конфиг accelerate
      help: Файл, созданный командой accelerate config.
    accelerate_launch_args:
      label: Флаги accelerate
      help: "Флаги accelerate launch, например {{dynamo_backend: inductor}}."
    slurm:
      label: Отправить в Slurm
      help: Его узлам должны быть доступны эта установка Tuneboard и папка запуска.
    slurm_args:
      label: Флаги Slurm
      help: "Длинные флаги sbatch, например {{partition: gpu, time: 120}}."
    run_name:
      label: Имя запуска
      help: Если пусто, запуск получит имя по своим данным.
    output_dir:
      label: Папка запуска
      help: Новая или пустая папка вместо создаваемой в рабочей папке.
    overwrite_output_dir:
      label: Заменить прежний запуск
      help: Если в папке уже есть запуск, переместить его в .replaced рядом с ней. Другие папки не затрагиваются.
    save_model_dir:
      label: Скопировать результат в
      help: Новая или пустая папка для итоговых весов и токенизатора.
    lora_post_process_for_vllm:
      label: Адаптеры для vLLM
      help: В чекпоинтах и результате эмбеддинги добавленных токенов хранятся отдельным файлом.
    extra_args:
      label: Доп. аргументы тренера
      help: "Передаются как есть в конфиг этапа в TRL, например {{adam_beta2: 0.95}}. Их имена могут меняться с версией TRL."
  CheckpointOptions:
    checkpoint:
      label: Чекпоинт
      help: Шаг, чекпоинт которого берётся вместо итогового результата.
  ModelOptions:
    trust_remote_code:
      label: Доверять внешнему коду
      help: Выполнять код на Python, который поставляется с моделью. У запуска своя настройка.
  Sampling:
    max_new_tokens:
      label: Макс. новых токенов
      help: Наибольшая длина ответа. При auto — 1024; при оценке — в полтора раза больше самого длинного эталона, но не меньше 32.
    temperature:
      label: Температура
      help: При 0 всегда берётся самый вероятный токен. Чем выше, тем разнообразнее ответы.
    do_sample:
      label: Сэмплировать
      help: При auto включено, если температура выше 0. При true и температуре 0 используется температура 1.
    top_p:
      label: Top p
      help: Выбирать среди самых вероятных токенов с такой суммарной вероятностью.
    top_k:
      label: Top k
      help: Выбирать среди стольких токенов; 0 — среди всех.
    repetition_penalty:
      label: Штраф за повторы
      help: Если больше 1, уже встречавшиеся токены становятся менее вероятными.
    seed:
      label: Сид
      help: Делает сэмплирование воспроизводимым.
  EndpointOptions:
    max_concurrency:
      label: Макс. одновременных запросов
      help: К эндпоинту. Пока он отвечает кодом 429, их отправляется меньше.
    request_timeout:
      label: Тайм-аут запроса
      help: Сколько секунд ждать одного ответа эндпоинта, прежде чем повторить запрос.
  EvaluateOptions:
    eval_dataset:
      label: Данные
      help: Если пусто — отложенные строки запуска. Подойдут и промпты без ответов.
    against:
      label: С чем сравнить
      help: Другой запуск, чекпоинт или модель вместо базовой.
    judge_model:
      label: Судья
      help: Модель или запуск для сравнения двух ответов; если задан эндпоинт — имя модели на нём.
    judge_url:
      label: Эндпоинт судьи
      help: OpenAI-совместимый эндпоинт, например http://localhost:8080/v1.
    judge_rubric:
      label: Критерии
      help: Что делает ответ лучше. Если пусто — прежде всего верность, затем соответствие вопросу и ясность.
    max_judge_tokens:
      label: Лимит токенов
      help: Судья остановится, прежде чем прочитает и напишет больше.
    baselines:
      label: Бейзлайны
      help: Любые из commonest, tfidf, few_shot, embeddings либо none. Если пусто — все подходящие для задачи.
    columns:
      label: Сопоставление столбцов
      help: Что в каком столбце, если здесь они названы не так, как в данных запуска.
    sheet:
      label: Лист
      help: Какой лист книги читать.
    header_row:
      label: Строка заголовка
      help: Номер строки с именами столбцов, как в табличном редакторе; 0 — если её нет. Если пусто, определяется автоматически.
    read_hidden_rows:
      label: Читать скрытые строки
      help: Читать и те строки книги, которые отфильтрованы или скрыты.
    dataset_encoding:
      label: Кодировка файла
      help: Например, cp1250 или shift_jis, для файлов не в Юникоде.
    file_splits:
      label: Сплиты файлов в папке
      help: "Назначение файла, если оно не ясно из имени, например {{blood_test.csv: test}}. Используются тестовые файлы."
    max_samples:
      label: Макс. строк из датасета
      help: Взять из каждого датасета столько случайных строк, которых не было в обучении.
    default_system:
      label: Системный промпт
      help: Для диалогов, где его нет. Если пусто — как в запуске.
    per_device_eval_batch_size:
      label: Размер батча
      help: Наибольшее число ответов, генерируемых одновременно. Если не задано, подбирается под устройство.
    num_beams:
      label: Число лучей
      help: Если больше 1 — лучевой поиск (beam search).
  PredictOptions:
    file:
      label: Файл
      help: Строки, на которые нужно ответить, в любом формате, подходящем для обучения.
    output_file:
      label: Выходной файл
      help: "Новый файл. Формат задаётся расширением: csv, tsv, jsonl, json, xlsx или parquet."
    columns:
      label: Сопоставление столбцов
      help: Что в каком столбце, если здесь они названы не так, как в данных запуска.
    sheet:
      label: Лист
      help: Какой лист книги читать.
    header_row:
      label: Строка заголовка
      help: Номер строки с именами столбцов, как в табличном редакторе; 0 — если её нет. Если пусто, определяется автоматически.
    dataset_encoding:
      label: Кодировка файла
      help: Например, cp1250 или shift_jis, для файлов не в Юникоде.
    default_system:
      label: Системный промпт
      help: Для диалогов, где его нет. Если пусто — как в запуске.
    max_new_tokens:
      label: Макс. новых токенов
      help: Предел длины ответа. При auto — сколько нужно для меток или JSON запуска, иначе 1024.
    per_device_eval_batch_size:
      label: Размер батча
      help: Наибольшее число ответов, генерируемых одновременно. Если не задано, подбирается под устройство.
  SynthesizeOptions:
    dataset:
      label: Данные
      help: "С чего начать: документы, промпты или размеченные строки в виде файла, папки или ID на Hub."
    recipe:
      label: Рецепт
      help: answer дописывает недостающие ответы или метки, documents создаёт вопросы и ответы, expand — новые похожие строки, prefer — пары для DPO. При auto рецепт выбирается по данным.
    teacher_model:
      label: Учитель
      help: Модель или запуск; если задан эндпоинт — имя модели на нём.
    teacher_url:
      label: Эндпоинт учителя
      help: OpenAI-совместимый эндпоинт, например http://localhost:8080/v1.
    trust_remote_code:
      label: Доверять внешнему коду
      help: Выполнять код на Python, который поставляется с моделью. У запуска своя настройка.
    instruction:
      label: Инструкция
      help: Указания учителю. Если пусто — инструкция самого рецепта.
    num_rows:
      label: Сколько строк создать
      help: Наибольшее число строк. Если пусто — сколько дают данные; expand пополняет редкие метки, пока данные не удвоятся, но не более чем на 1000 строк.
    max_teacher_tokens:
      label: Лимит токенов
      help: Задача остановится, прежде чем промпты и ответы в сумме превысят лимит. Её можно продолжить с большим лимитом.
    output_file:
      label: Выходной файл
      help: Новый файл .jsonl. Если пусто — файл в exports внутри рабочей папки.
    preview:
      label: Предпросмотр
      help: Создать только пять строк и показать их, не записывая файл.
    dry_run:
      label: Пробный запуск
      help: Только показать рецепт, инструкцию и оценку числа токенов, без запросов к учителю.
    labels:
      label: Метки
      help: Для answer — из каких меток выбирать, для expand — для каких создавать строки. Если пусто — метки из данных.
    json_schema:
      label: JSON-схема
      help: Схема каждого ответа. Если пусто — схема ответов в данных, если они в JSON.
    questions_per_passage:
      label: Вопросов на фрагмент
      help: К короткому фрагменту вопросов будет меньше.
    wordings_per_question:
      label: Формулировок на вопрос
      help: Каждая — отдельная строка с тем же ответом. Одна может быть отложена, чтобы проверить, научили ли остальные этому факту.
    passage_length:
      label: Длина фрагмента
      help: Наибольшая длина фрагмента в символах.
    keep_real_rows:
      label: Оставить реальные строки
      help: В результат войдут и строки исходных данных, чтобы при обучении валидация шла на реальных.
    rejected_model:
      label: Модель послабее
      help: Её ответы становятся отклонёнными. Если пусто — ответы учителя уступают ответам из данных либо два ответа ранжирует судья.
    rejected_url:
      label: Эндпоинт модели послабее
      help: OpenAI-совместимый эндпоинт для модели послабее.
    judge_model:
      label: Судья
      help: Модель, которая ранжирует два ответа в обоих порядках. Если пусто — учитель.
    judge_url:
      label: Эндпоинт судьи
      help: OpenAI-совместимый эндпоинт для судьи.
    min_usable_share:
      label: Мин. доля пригодных строк
      help: Задача остановится досрочно, если доля пригодных строк окажется меньше этой.
    temperature:
      label: Температура
      help: Чем выше, тем разнообразнее. При auto — 0 для ответов и около 1 для новых промптов.
    max_new_tokens:
      label: Макс. новых токенов
      help: Наибольшая длина ответа. Обрезанный ответ отбрасывается. При auto зависит от того, что запрошено.
    seed:
      label: Сид
      help: Для выбора примеров и сэмплирования. С другим сидом получатся другие строки.
    eval_dataset:
      label: Данные для валидации или теста
      help: Строки, которых учитель не видит и которые не должна повторять ни одна созданная строка.
    stage:
      label: Этап обучения
      help: При classify ответы — это метки. При dpo, kto или rm рецепт auto означает prefer.
    val_size:
      label: Размер валидации
      help: "Примеры, отложенные случайно, целыми группами с одним промптом: меньше 1 — доля, иначе количество; 0 — без валидации. При auto — около 5%, от 8 до 200 примеров, и ни одного, если их меньше 40."
    dataset_seed:
      label: Сид данных
      help: Для выборки строк, отделения валидации и смешивания.
    max_samples:
      label: Макс. строк из датасета
      help: Взять столько случайных строк из каждого датасета.
    columns:
      label: Сопоставление столбцов
      help: "Что в каком столбце, например {{prompt: text, response: category}}. Список объединяет несколько столбцов в один промпт или один JSON-ответ. Запись a.b обращается к вложенному значению."
    column_types:
      label: Типы в JSON-ответе
      help: "Например, {{zip: text}}; также number, boolean или json. Остальные столбцы получают тип, общий для всех их ячеек, а иначе text."
    file_splits:
      label: Сплиты файлов в папке
      help: "Назначение файла, если оно не ясно из имени, например {{blood_test.csv: train}}; также validation, test или ignore."
    sheet:
      label: Лист
      help: "Какой лист книги читать. Если файлов несколько, можно задать для каждого: {{a.xlsx: June}}."
    header_row:
      label: Строка заголовка
      help: Номер строки с именами столбцов, как в табличном редакторе; 0 — если её нет. Если пусто, определяется автоматически.
    read_hidden_rows:
      label: Читать скрытые строки
      help: Читать и те строки книги, которые отфильтрованы или скрыты.
    dataset_encoding:
      label: Кодировка файла
      help: "Например, cp1250 или shift_jis, для файлов не в Юникоде. Можно задать для каждого файла: {{a.csv: cp1250}}."
    dataset_dir:
      label: Папка данных
      help: Содержит dataset_info.json; здесь же ищутся данные по относительным путям.
    multi_label:
      label: Несколько меток в строке
      help: Может ли у строки быть несколько меток или ни одной. При auto включено, если ответы — списки или имеют вид a; b.
    model_name:
      label: Имя ассистента
      help: Подставляется в данных вместо {{{{name}}}}.
    model_author:
      label: Автор ассистента
      help: Подставляется в данных вместо {{{{author}}}}.
    default_system:
      label: Системный промпт
      help: Добавляется в каждый диалог, где нет своего.
  SuspectOptions:
    model_name_or_path:
      label: Модель
      help: Модель, которую будут обучать. Если это запуск, он влияет на то, какие строки откладываются.
    encoder:
      label: Энкодер
      help: Энкодер предложений, который читает тексты. При auto — небольшой энкодер для их языка. При none используется только tf-idf и ничего не скачивается.
    max_checked_rows:
      label: Макс. строк для проверки
      help: Если строк больше, проверяется случайная выборка. При auto — 100 000, а для длинных текстов или большого числа меток — меньше.
    output_file:
      label: Выходной файл
      help: Новый файл .csv для списка. Если пусто, список будет только в папке задачи.
    apply:
      label: Применить
      help: Также исправить вероятно неверные метки в новой версии данных. Отложенные строки остаются как есть.
  ChatOptions:
    default_system:
      label: Системный промпт
      help: Если пусто — тот, с которым шло обучение.
    against:
      label: С чем сравнить
      help: Другой запуск, чекпоинт или модель, которые тоже отвечают на каждое сообщение.
  ExportOptions:
    format:
      label: Формат
      help: Слитая модель — для transformers и vLLM, адаптер — для PEFT, GGUF — для llama.cpp и Ollama, ONNX — для классификатора в onnxruntime.
    gguf_type:
      label: Тип GGUF
      help: Чем компактнее тип, тем ниже точность. Для типов после q8_0 нужен llama-quantize в PATH.
    lora_post_process_for_vllm:
      label: Для vLLM
      help: Вынести эмбеддинги добавленных токенов из адаптера в new_embeddings.safetensors.
    export_dir:
      label: Папка
      help: Новая или пустая папка.
    export_dtype:
      label: Тип весов
      help: При auto — тип, в котором шло обучение.
    export_size:
      label: Макс. размер шарда
      help: В гигабайтах. Модели крупнее делятся на шарды.
    temperature:
      label: Температура
      help: Значение по умолчанию для экспорта. Если пусто, берётся самый вероятный токен, как на вкладках «Чат» и «Оценка».
    top_p:
      label: Top p
      help: Выбирать среди самых вероятных токенов с такой суммарной вероятностью.
    top_k:
      label: Top k
      help: Выбирать среди стольких токенов; 0 — среди всех.
    repetition_penalty:
      label: Штраф за повторы
      help: Если пусто, штрафа нет, как на вкладках «Чат» и «Оценка».
    max_new_tokens:
      label: Макс. новых токенов
      help: Наибольшая длина ответа. Если пусто — 1024, как на вкладке «Чат».
    export_hub_model_id:
      label: Репозиторий
      help: "Например, you/model: туда с вашим HF_TOKEN отправится проверенный экспорт."
    hub_private_repo:
      label: Приватный
      help: Репозиторий виден только вам.
  DoctorOptions:
    checks:
      label: Проверки
      help: Какие проверки выполнить. Если пусто — все.
    check_minutes:
      label: Лимит времени
      help: Через сколько минут проверка считается зависшей и непройденной.
    use_cpu:
      label: Использовать CPU
      help: Не использовать GPU, даже если он есть.
    gpu_ids:
      label: Номера GPU
      help: Например, 0, 1. Используются не больше двух. Если пусто — те, что освободятся первыми.
