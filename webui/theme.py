"""Gradio's widgets in our colours. The colours themselves, light and dark, are in `static/colours.css`."""

import gradio as gr

_WEIGHTS = (400, 700)  # The other weights that Gradio ships lack most Latin letters.
_SHARED = {
    "body_background_fill": "page",
    "body_text_color": "text",
    "body_text_color_subdued": "muted",
    "background_fill_primary": "card",
    "background_fill_secondary": "sunken",
    "border_color_primary": "line",
    "block_info_text_color": "muted",
    "block_title_text_color": "text",
    "input_background_fill": "card",
    "input_background_fill_focus": "card",
    "input_border_color": "edge",
    "input_border_color_focus": "accent",
    "input_placeholder_color": "faint",
    "button_primary_background_fill": "accent-fill",
    "button_primary_background_fill_hover": "accent-hover",
    "button_primary_border_color": "accent-fill",
    "button_secondary_background_fill": "card",
    "button_secondary_background_fill_hover": "sunken",
    "button_secondary_border_color": "edge",
    "button_secondary_text_color": "text",
    "checkbox_background_color": "card",
    "checkbox_border_color": "faint",
    "checkbox_label_background_fill": "card",
    "checkbox_label_background_fill_hover": "sunken",
    "checkbox_label_background_fill_selected": "accent-soft",
    "checkbox_label_border_color": "edge",
    "checkbox_label_border_color_selected": "accent",
}


def theme() -> gr.themes.Base:
    colours = {name + mode: f"var(--tb-{colour})" for name, colour in _SHARED.items() for mode in ("", "_dark")}
    return gr.themes.Base(
        primary_hue="indigo",
        secondary_hue="indigo",
        neutral_hue="slate",
        font=[gr.themes.LocalFont("IBM Plex Sans", _WEIGHTS), "system-ui", "sans-serif"],
        font_mono=[gr.themes.LocalFont("IBM Plex Mono", _WEIGHTS), "ui-monospace", "monospace"],
    ).set(
        **colours,
        block_background_fill="transparent",
        block_background_fill_dark="transparent",
        block_border_width="0",
        block_padding="0",
        block_title_text_weight="600",
        block_info_text_size="12.5px",
        input_border_width="1px",
        input_padding="9px 12px",
        input_radius="8px",
        button_border_width="1px",
        button_large_text_size="14px",
        button_large_radius="8px",
        button_small_text_weight="500",
        checkbox_label_border_width="1px",
        layout_gap="16px",
    )
