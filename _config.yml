title: Time Series in Python
author: The tsbook authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**/.ipynb_checkpoints", assignments, benchmarks, docs, questions, src, tests]

# The chapters whose exercises have no solutions in what is built: a list such as [3, 4], or all.
withhold_solutions: []

# Set this to https://github.com/OWNER/NAME to turn on the Colab, Binder and edit links.
repository:
  url: ""

# tsbook.course.sphinx.extension executes the pages, side by side and with a cache that sees the helper.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [book/references.bib]

html:
  favicon: book/static/icon.svg
  extra_footer: Text under CC BY 4.0, code under the MIT licence. Each data set keeps its own terms.

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false  # its class needs fonts that the usual TeX packages lack
  latex_documents:
    targetname: tsbook.tex

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx_exercise
    - sphinx_proof
    - tsbook.course.sphinx.extension
    - tsbook.course.sphinx.pdf
    - tsbook.course.sphinx.practice
    - tsbook.course.sphinx.site
  config:
    nb_custom_formats:
      .md: [nbformat.v4.reads, {}]
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nitpicky: true
    default_role: literal
    autodoc_typehints: none
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    exercise_style: solution_follow_exercise
    mathjax_path: mathjax/tex-chtml.js
    html_static_path: [book/static]
    html_css_files: [book.css]
    html_js_files: [book.js, fit.js, figures.js]
    templates_path: [book/templates]
    html_domain_indices: false
    html_context: {default_mode: auto}
    html_copy_source: false
    html_theme_options:
      navbar_persistent: []  # otherwise the menu does not open on a phone
      use_download_button: false
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
    latex_additional_files: [book/print/tsbook.sty]
    latex_domain_indices: false
    latex_use_xindy: false
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      extraclassoptions: openany
      figure_align: "!htbp"
      fvset: \fvset{fontsize=\footnotesize}
      fncychap: ""
      preamble: \usepackage{tsbook}
      fontpkg: |
        \setmainfont{texgyrepagella}[Extension=.otf, UprightFont=*-regular, BoldFont=*-bold, ItalicFont=*-italic, BoldItalicFont=*-bolditalic]
        \setsansfont{texgyreheros}[Extension=.otf, UprightFont=*-regular, BoldFont=*-bold, ItalicFont=*-italic, BoldItalicFont=*-bolditalic]
        \setmonofont{DejaVu Sans Mono}[Scale=0.88]
      passoptionstopackages: \PassOptionsToPackage{no-math}{fontspec}\RequirePackage{mathpazo}
      sphinxsetup: >-
        hmargin=2.6cm, vmargin=2.6cm, verbatimhintsturnover=false,
        pre_border-radius=0pt, pre_border-width=0pt
