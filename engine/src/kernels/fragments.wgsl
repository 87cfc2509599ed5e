enable f16;
enable wgpu_cooperative_matrix;

alias Left = coop_mat{{ fragment }}x{{ fragment }}<f16, A>;
alias Right = coop_mat{{ fragment }}x{{ fragment }}<f16, B>;
alias Sums = coop_mat{{ fragment }}x{{ fragment }}<f32, C>;
